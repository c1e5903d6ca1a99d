// Every binding slot that a shader uses. The engine's C++ includes this file too (engine/src/gl/bindings.h), so a
// change here needs a new build, and the file holds nothing but constants.

// Texture units from 0 to 3 hold a pass's own inputs. No program reads two of these groups.
const int transforms_unit = 0, tints_unit = 1, first_skinned_unit = 2, skinned_unit = 3;  // Objects.
const int points_unit = 0, velocities_unit = 1, order_unit = 2, sprite_unit = 3;          // Points.
const int drawable_unit = 0, drawable_colors_unit = 1, color_map_unit = 2;                // Drawables.
// Full-screen passes: the G-buffer, a buffer that kernels drew into, and the pictures that a filter reads.
const int gbuffer_unit = 0, kernel_pixels_unit = 1, source_unit = 2, second_source_unit = 3;

// Texture units that mean the same in every pass.
const int depth_unit = 4, panorama_unit = 5, prefiltered_unit = 6, brdf_lut_unit = 7, shadow_maps_unit = 8;
// With the four that lighting reads, a shader may need 17 textures. Desktop drivers give it 32.
const int first_texture_array_unit = 9, max_texture_arrays = 13;
const int visible_unit = 22, part_transforms_unit = 23;

// Skinning in the vertex shader, or else resolving the visibility buffer.
const int palette_unit = 24, joints_unit = 25, weights_unit = 26, character_of_unit = 27;
const int cluster_entries_unit = 24, indices_unit = 25, vertices_unit = 26, vertex_details_unit = 27;

const int light_shadow_maps_unit = 28, transmittance_unit = 29;
const int second_transforms_unit = 30, third_transforms_unit = 31, texture_unit_count = 32;

const int target_image = 0, oit_heads_image = 1, lobes_image = 1, sums_image = 1, depth_image = 1,
          transmittance_image = 2, image_unit_count = 3;
const int frame_block = 0, point_material_block = 1, uniform_block_count = 2;
// `output_block` is a buffer that a pass fills for kernels, or for later passes.
const int draws_block = 0, materials_block = 1, oit_layers_block = 2, output_block = 2, clusters_block = 3;
const int lights_block = 4, light_masks_block = 5, storage_block_count = 6;

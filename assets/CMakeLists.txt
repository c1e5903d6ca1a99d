# `build/make-creature assets/creature.glb` writes the model that the library embeds.
file(GLOB sources CONFIGURE_DEPENDS creature/*.cpp)
add_executable(make-creature ${sources})
target_link_libraries(make-creature PRIVATE glm::glm nlohmann_json::nlohmann_json heddle_stb_image_write)

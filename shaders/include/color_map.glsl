// A field's colour map: 256 colours in linear light, with a volume's opacity in alpha, and then the colour of NaN.
layout(binding = color_map_unit) uniform samplerBuffer color_map;
const int nan_entry = 256;

// A place in the range is from 0 to 1, and is negative for NaN.
int entry_of(float place) { return place < 0.0 ? nan_entry : min(int(place * 256.0), 255); }
vec3 color_of(float place) { return texelFetch(color_map, entry_of(place)).rgb; }
float place_of(int level) { return float(level) / 32768.0; }

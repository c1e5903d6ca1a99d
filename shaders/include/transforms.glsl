// The objects' transforms. If they are too many for one buffer, PAGE_OBJECTS is how many each of three holds.
layout(binding = transforms_unit) uniform samplerBuffer transforms;

mat3x4 fetch_transform(samplerBuffer pool, int index) {
    return mat3x4(texelFetch(pool, 3 * index), texelFetch(pool, 3 * index + 1), texelFetch(pool, 3 * index + 2));
}

#ifdef PAGE_OBJECTS
layout(binding = second_transforms_unit) uniform samplerBuffer second_transforms;
layout(binding = third_transforms_unit) uniform samplerBuffer third_transforms;
#endif

mat3x4 transform_of(int object) {
#ifdef PAGE_OBJECTS
    if (object >= 2 * PAGE_OBJECTS) return fetch_transform(third_transforms, object - 2 * PAGE_OBJECTS);
    if (object >= PAGE_OBJECTS) return fetch_transform(second_transforms, object - PAGE_OBJECTS);
#endif
    return fetch_transform(transforms, object);
}

#include <fstream>
#include <iostream>

#include "creature.h"

int main(int argc, char** argv) {
    if (argc != 2) {
        std::cerr << "usage: make-creature FILE.glb\n";
        return 2;
    }
    const creature::Skeleton skeleton;
    std::ofstream file(argv[1], std::ios::binary);
    file << encode_glb(skeleton, make_body(skeleton), creature::make_coat_texture(), make_clips(skeleton))
         << std::flush;
    if (!file) std::cerr << "make-creature: cannot write " << argv[1] << '\n';
    return file ? 0 : 1;
}

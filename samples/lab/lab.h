#pragma once

#include <heddle/shared.h>

constexpr unsigned table_size = 1U << 22U;

struct Body {
    float height, speed;
    float others[6];  ///< Mass, colour and so on.
};

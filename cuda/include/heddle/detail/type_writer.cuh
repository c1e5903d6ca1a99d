// Has the compiler describe types, as a table of 64-bit words that the engine's core/type.cpp reads.
//
//   table      lists of types, each after its length: every kernel's parameters, and then each buffer's element
//   type       0 if it is unknown. Otherwise the index of its description, which follows if it has not come before:
//              TypeKind, size, alignment, TypeRole and name, and
//   pointer    whether it is to const, and the type that it points to. A Span is the same
//   array      the element's type
//   structure  (offset + 2, name, type) for each member, or 1 for a bit field; then 0; then whether it is empty
//   name       a length, and the characters in eights
//
// C++20 cannot list a struct's members, but it can tell whether a struct has one of a given name. So `Members::write`
// tries every name that the file's classes might have. That finds inherited, private and anonymous unions' members too.
#pragma once

#include <heddle/detail/scene_item.h>

namespace heddle::detail {

// These are only asked what they return.
template <class T>
HEDDLE_DEVICE T&& any_value();
template <class T>
HEDDLE_DEVICE Tag<T> without_qualifiers(const volatile T*);
template <class T>
HEDDLE_DEVICE Tag<T> pointee(T*);
template <class T, class Class, class = T (*)[1]>
HEDDLE_DEVICE void data_member(T Class::*);

template <class T, decltype(sizeof(0)) count>
HEDDLE_DEVICE void an_array(T (*)[count]);
template <class T>
HEDDLE_DEVICE void a_span(Tag<Span<T>>);

template <class T>
concept is_array = requires(T* pointer) {
    detail::an_array(pointer);
};
template <class T>
concept is_span = requires {
    detail::a_span(Tag<T>{});
};
template <class T>
concept is_class = __is_class(T) || __is_union(T);
template <class T>
concept has_size = requires {
    sizeof(T[1]);
};

struct Text {
    const char* first;
    unsigned size;
};

#if defined(__CUDACC_RTC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1202
// Here __PRETTY_FUNCTION__ is not a constant. A conversion's own name is, and reads "Named<NAME>::operator Tag<NAME>".
template <class T>
struct Named {
    const char* whole = nullptr;
    HEDDLE_FN constexpr operator Tag<T>() {
        whole = __builtin_FUNCTION();
        return {};
    }
};

template <class T>
HEDDLE_FN constexpr Text name_of() {
    Named<T> named;
    named.operator Tag<T>();
    const char* first = named.whole;
    while (*first++ != '<') {
    }
    unsigned size = 0;
    for (int depth = 0; depth > 0 || first[size] != '>'; ++size) depth += (first[size] == '<') - (first[size] == '>');
    return {first, size};
}
#else
template <class T>
HEDDLE_FN constexpr Text name_of() {
    // Every compiler ends this with "T = NAME]".
    const char* whole = __PRETTY_FUNCTION__;
    unsigned first = 2;
    while (whole[first - 2] != '=') ++first;
    return {whole + first, static_cast<unsigned>(sizeof(__PRETTY_FUNCTION__)) - 2 - first};
}
#endif

/// A hash of the name, or zero for a type whose name might be another's too.
HEDDLE_FN constexpr unsigned long long identity_of(Text name) {
    unsigned long long hash = 0;
    for (unsigned i = 0; i < name.size; ++i) {
        const char* at = name.first + i;
        // As in "<unnamed struct>" and "(anonymous union at ...)".
        if ((at[0] == '<' || at[0] == '(') &&
            ((at[1] == 'u' && at[2] == 'n' && at[3] == 'n') || (at[1] == 'a' && at[2] == 'n')))
            return 0;
        hash = (hash ^ static_cast<unsigned char>(at[0])) * 0x100000001B3ULL;
    }
    return hash << 1U;
}

/// `offsetof`, for a member that only a qualified name reaches. It compares the member's address with each byte's.
template <class T, class Locate>
HEDDLE_FN constexpr unsigned long long offset_by_search(Locate locate) {
    union Overlay {
        char bytes[sizeof(T)] = {};
        T value;
        HEDDLE_FN constexpr Overlay() {}
        HEDDLE_FN constexpr ~Overlay() {}
    } overlay;
    unsigned long long offset = 0;
    while (static_cast<const volatile void*>(locate(overlay.value)) != overlay.bytes + offset) ++offset;
    return offset;
}

template <class Members>
class TypeWriter {
public:
    using Word = unsigned long long;

    HEDDLE_FN constexpr TypeWriter(Word* words, bool only_counts) : words_(words), only_counts_(only_counts) {}
    [[nodiscard]] HEDDLE_FN constexpr unsigned size() const { return size_; }

    template <class... Parameters>
    HEDDLE_FN constexpr void write_parameters(void (* /*kernel*/)(Parameters...)) {
        put(sizeof...(Parameters));
        (write<Parameters, true>(), ...);
    }
    template <class T>
    HEDDLE_FN constexpr void write_element() {
        put(1);
        write<T, false>();
    }

    /// Only one step of pointers is followed, so a type that points to itself still has an end.
    template <class T, bool follows>
    HEDDLE_FN constexpr void write() {
        if constexpr (has_size<T>)
            write_type<typename decltype(without_qualifiers(any_value<T*>()))::Type, follows>();
        else
            put(0);
    }

    template <class T, bool follows, unsigned size>
    HEDDLE_FN constexpr void write_member(const char (&name)[size], Word offset) {
        put(offset + 2);
        put_text({name, size - 1});
        write<T, follows>();
    }
    HEDDLE_FN constexpr void note_bit_field() { put(1); }

private:
    static constexpr unsigned max_remembered = 256;

    HEDDLE_FN constexpr void put(Word word) {
        if (!only_counts_) words_[size_] = word;
        ++size_;
    }

    HEDDLE_FN constexpr void put_text(Text text) {
        put(text.size);
        for (unsigned i = 0; i < text.size && !only_counts_; ++i)
            words_[size_ + i / 8] |= Word{static_cast<unsigned char>(text.first[i])} << i % 8 * 8;
        size_ += (text.size + 7) / 8;
    }

    /// Writes the key, and returns whether the description must follow. A type's key is the place of its description.
    HEDDLE_FN constexpr bool put_key(Word identity) {
        for (unsigned i = 0; i < remembered_; ++i) {
            if (identities_[i] != identity) continue;
            put(keys_[i]);
            return false;
        }
        put(size_ + 1);
        if (identity < 2 || remembered_ == max_remembered) return true;
        identities_[remembered_] = identity;
        keys_[remembered_++] = size_;
        return true;
    }

    template <class T>
    HEDDLE_FN static constexpr TypeKind kind_of() {
        if constexpr (is_array<T>)
            return TypeKind::array;
        else if constexpr (is_class<T>)
            return is_span<T> ? TypeKind::span : TypeKind::structure;
        else if constexpr (__is_enum(T))
            return kind_of<__underlying_type(T)>();
        else if constexpr (requires { pointee(any_value<T>()); })
            return TypeKind::pointer;
        else if constexpr (same_type<T, float> || same_type<T, double> || same_type<T, bool>)
            return same_type<T, bool> ? TypeKind::boolean : TypeKind::floating;
        else if constexpr (sizeof(T) <= 8 && requires(T a) { a % a; })
            return static_cast<double>(static_cast<T>(-1)) < 0 ? TypeKind::signed_integer : TypeKind::unsigned_integer;
        else
            return TypeKind::structure;
    }

    template <class T, bool follows>
    HEDDLE_FN constexpr void write_type() {
        constexpr Word identity = identity_of(name_of<T>());
        if (!put_key(identity + (follows ? 1 : 0))) return;
        constexpr TypeKind kind = kind_of<T>();
        put(static_cast<Word>(kind));
        put(sizeof(T));
        put(alignof(T));
        put(static_cast<Word>(same_type<T, uchar4>      ? TypeRole::color
                              : same_type<T, Vertex>    ? TypeRole::vertex
                              : same_type<T, Mouse>     ? TypeRole::mouse
                              : same_type<T, Viewpoint> ? TypeRole::viewpoint
                                                        : TypeRole::none));
        put_text(name_of<T>());
        if constexpr (kind == TypeKind::array) {
            write<typename decltype(pointee(any_value<T&>()))::Type, follows>();
        } else if constexpr (kind == TypeKind::span) {
            write_pointee<typename decltype(pointee(any_value<T>().data))::Type, follows>();
        } else if constexpr (kind == TypeKind::pointer) {
            write_pointee<typename decltype(pointee(any_value<T>()))::Type, follows>();
        } else if constexpr (kind == TypeKind::structure) {
            if constexpr (is_class<T>) Members::template write<T, follows>(*this);
            put(0);
            put(__is_empty(T) ? 1 : 0);
        }
    }

    template <class T, bool follows>
    HEDDLE_FN constexpr void write_pointee() {
        put(same_type<T, const T> ? 1 : 0);
        if constexpr (follows)
            write<T, false>();
        else
            put(0);
    }

    Word* words_;
    bool only_counts_;
    unsigned size_ = 0, remembered_ = 0;
    Word identities_[max_remembered] = {};
    unsigned keys_[max_remembered] = {};
};

}  // namespace heddle::detail

// Runs a function of the kernels on many inputs at once. The inputs lie in columns, one for each 32-bit word of their
// struct, so that the compiler can vectorise the loop. The arithmetic stays the same, and so do the bits.
#pragma once

#include <cstdint>
#include <cstring>

namespace blitray {

constexpr size_t kColumnLength = 64;

template <class T>
class Columns {
public:
    void get(size_t row, T& value) const {
#pragma GCC unroll 64
        for (size_t word = 0; word < kWords; ++word)
            memcpy(reinterpret_cast<char*>(&value) + 4 * word, &words_[word][row], 4);
    }

    void set(size_t row, const T& value) {
#pragma GCC unroll 64
        for (size_t word = 0; word < kWords; ++word)
            memcpy(&words_[word][row], reinterpret_cast<const char*>(&value) + 4 * word, 4);
    }

private:
    static constexpr size_t kWords = sizeof(T) / 4;

    alignas(64) uint32_t words_[kWords][kColumnLength] = {};
};

// Over all rows, in use or not. The function must read no memory by an index that an unused row could spoil.
template <class In, class Out, class Function>
void map_columns(const Columns<In>& __restrict inputs, Columns<Out>& __restrict outputs, Function function) {
    for (size_t row = 0; row < kColumnLength; ++row) {
        In input;
        inputs.get(row, input);
        outputs.set(row, function(input));
    }
}

}  // namespace blitray

// Counts the extra passes over shared memory, from the accesses that the race checker sees.
#include <algorithm>
#include <map>
#include <vector>

#include "warp.h"

using namespace emulator;

// The shared words that each lane touched since the last collective, by instruction.
static std::map<void*, std::vector<Word>[32]> touched;

void emulator::touches_shared(const void* address, Word size, void* code) {
    if (size <= 8) touched[code][thread.x % 32].push_back(Word(address) / std::max<Word>(size, 4));
}

// Takes the lanes' n-th visits to an instruction as one access, and counts its extra passes.
void emulator::count_bank_conflicts() {
    for (auto& [code, lanes] : touched) {
        for (size_t n = 0, passes = 1; passes; n++) {
            std::vector<Word> words;
            for (auto& visits : lanes)
                if (n < visits.size()) words.push_back(visits[n]);
            std::sort(words.begin(), words.end());
            words.erase(std::unique(words.begin(), words.end()), words.end());
            size_t in_bank[32] = {};
            passes = 0;
            for (Word word : words) passes = std::max(passes, ++in_bank[word % 32]);
            if (passes) bank_conflicts += passes - 1;
        }
    }
    touched.clear();
}

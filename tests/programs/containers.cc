// Each marked line allocates only through a standard library.
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

static void keep(const void *block) { __asm__ volatile("" : : "r"(block) : "memory"); }

int main(int, char **words) {
    struct local {
        char bytes[1000];
    };
    std::vector<local> shelf;
    std::map<int, int> index;
    for (int round = 0; round < 100; round++) {
        shelf.emplace_back();                  // allocates 8
        index[round] = round;                  // allocates 100
        keep(std::string(100, 'x').data());    // allocates 100
        keep(std::make_shared<long>(1).get()); // allocates 100
        keep(strdup(words[0]));                // allocates 100
    }
    keep(shelf.data());
}

// Something for cc1plus to compile: a few lines that bring in many templates.
#include <iostream>
#include <map>
#include <regex>

int main() {
    const std::regex pattern("[a-z]+");
    std::map<std::string, int> counts;
    for (std::string word; std::cin >> word;)
        counts[word] += std::regex_match(word, pattern);
    std::cout << counts.size() << '\n';
}

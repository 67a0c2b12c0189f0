#pragma once

#include <string_view>

namespace slender {

// What a file really is, judged by its first bytes, if it is one of the things that commonly stand
// under a data file's name. Reads on from "FILE is ...". Empty otherwise.
std::string_view describe_impostor(std::string_view start);

}  // namespace slender

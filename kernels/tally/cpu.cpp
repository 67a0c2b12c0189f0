#include "kernels/tally/tally.hpp"

namespace slender::kernels {

void Tally::run(Cpu& /*cpu*/) const { append(right_answers(0, 1)); }

}  // namespace slender::kernels

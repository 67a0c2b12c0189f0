// Tells points inside the unit circle from those outside, with a loss of its own: the squared
// hinge.
#include "engine/slender.hpp"

using namespace slender;

struct Net : Module {
  explicit Net(Init& init)
      : hidden(add_module<Linear>("hidden", init, 2, 32)),
        head(add_module<Linear>("head", init, 32, 1)) {}

  Tensor operator()(const Tensor& x) const { return head(relu(hidden(x))); }

  Linear& hidden;
  Linear& head;
};

Tensor squared_hinge(const Tensor& scores, const Tensor& signs) {
  return mean(square(relu(1 - signs * scores)));
}

int main() {
  Init init(survey_gpus().names.empty() ? Device::cpu() : Device::cuda(), /*seed=*/0);
  const Net net(init);
  AdamW optimizer(net.parameters(), {.learning_rate = 0.02F});

  float loss = 0;
  for (int step = 0; step < 600; ++step) {
    const Tensor points = random_normal({256, 2}, init.noise);
    const Tensor signs = tanh(1e4F * (1 - sum(square(points), 1)));
    const Tensor value = squared_hinge(net(points), signs);
    value.backward();
    optimizer.step();
    loss = value.item();
  }
  fmt::print("loss {:.3f}\n", loss);
  return loss < 0.1F ? 0 : 1;
}

#pragma once

#include "models/grid/job.hpp"
#include "models/nets/imagenet.hpp"

namespace slender {

// Ansuini et al.'s recipe for VGG-16-R. The last convolution and the whole classifier are drawn
// afresh and trained, with all else frozen. Every sixth image of each class is held out, and the
// accuracy on those is returned.
double fine_tune(ImagenetNet& net, const Part& images, int classes, int epochs,
                 const JobSite& site);

// They measure that network's output after a ReLU.
class WithRectifiedOutput final : public Network {
 public:
  explicit WithRectifiedOutput(Network& net);
};

}  // namespace slender

// What the IDRR paper reports, for setting beside ours.
#pragma once

#include <array>
#include <cmath>
#include <string>

namespace slender::idrr_paper {

constexpr std::array<std::string_view, 4> kDatasets{"synthetic", "mnist", "fashion-mnist",
                                                    "cifar10"};

struct Cell {
  double accuracy = NAN;
  double rank = NAN;
  double interval = NAN;  // half the width of the accuracy's, at 95%
};

// Tables 1 and 2: the methods in the order of paper_methods(), by kDatasets.
constexpr Cell kMlp[7][4] = {
    {{70.8, 50.6, 0.6}, {95.7, 53.0, 0.4}, {86.2, 52.3, 1.1}, {46.0, 106.5, 3.5}},
    {{70.7, 50.3, 0.6}, {95.8, 52.9, 0.5}, {86.4, 53.4, 0.8}, {45.4, 106.1, 3.4}},
    {{75.1, 35.0, 1.2}, {96.6, 39.7, 0.6}, {87.5, 38.2, 0.8}, {49.8, 64.5, 4.4}},
    {{70.8, 50.5, 0.6}, {95.7, 53.0, 0.4}, {86.2, 52.3, 1.1}, {46.0, 106.5, 3.5}},
    {{75.1, 11.2, 1.4}, {96.0, 16.5, 0.8}, {86.6, 16.5, 0.7}, {44.9, 18.9, 1.0}},
    {{75.0, 13.2, 1.4}, {95.9, 18.4, 0.9}, {86.6, 18.8, 1.1}, {45.0, 21.2, 2.5}},
    {{75.2, 9.8, 1.5}, {96.5, 12.6, 0.5}, {87.4, 11.8, 0.8}, {49.0, 12.0, 4.3}},
};
constexpr Cell kCnn[7][4] = {
    {{84.2, 42.4, 0.8}, {99.0, 45.8, 0.2}, {91.8, 44.2, 0.6}, {68.8, 42.4, 0.9}},
    {{83.9, 41.5, 0.9}, {99.1, 45.2, 0.3}, {91.9, 43.5, 0.7}, {68.7, 41.2, 0.8}},
    {{84.8, 29.3, 1.0}, {99.3, 32.0, 0.3}, {92.4, 31.7, 0.6}, {68.9, 36.6, 0.7}},
    {{84.3, 40.9, 0.8}, {99.0, 45.3, 0.2}, {91.8, 43.8, 0.6}, {68.6, 41.7, 0.9}},
    {{84.9, 18.6, 1.0}, {99.1, 20.1, 0.3}, {92.0, 19.4, 0.5}, {69.2, 17.3, 0.6}},
    {{84.7, 20.5, 1.2}, {99.0, 22.0, 0.3}, {92.0, 21.2, 0.8}, {69.1, 18.9, 0.8}},
    {{85.0, 14.2, 1.1}, {99.2, 15.7, 0.3}, {92.3, 14.3, 0.6}, {69.3, 9.4, 0.7}},
};

// Table 3, for the MLP: IDRR+Dropout against the first three methods.
constexpr double kPValues[3][4] = {
    {0.0002, 0.029, 0.008, 0.046}, {0.0002, 0.068, 0.012, 0.004}, {0.803, 0.278, 0.202, 0.003}};

struct SweepPoint {
  float setting;
  Cell result;
};

// Table 4.
constexpr SweepPoint kLambdas[] = {{0.01F, {74.2, 29.1}}, {0.02F, {74.3, 21.4}},
                                   {0.05F, {73.6, 11.4}}, {0.1F, {73.9, 6.5}},
                                   {0.2F, {71.7, 10.7}},  {0.3F, {70.2, 16.0}}};
constexpr SweepPoint kTargets[] = {{4, {72.9, 8.1}},  {8, {72.9, 8.1}},   {12, {74.2, 7.0}},
                                   {15, {74.4, 8.5}}, {20, {74.1, 11.0}}, {25, {74.2, 14.4}}};

// Table 5, by the representation's width.
constexpr SweepPoint kBottlenecks[] = {{64, {98.7, 34.3}},
                                       {32, {98.6, 20.2}},
                                       {16, {98.7, 12.5}},
                                       {12, {98.8, 10.3}},
                                       {8, {98.5, 7.5}}};
constexpr Cell kBottleneckIdrr{98.6, 15.2};

// Every report of the MLP that starts from He's weights says this.
constexpr const char* kHeWeightsNotice =
    "The paper does not state its initial weights. These runs start from He's (--init he), which "
    "were found by matching one cell: the rank of Standard on Fashion-MNIST.";

}  // namespace slender::idrr_paper

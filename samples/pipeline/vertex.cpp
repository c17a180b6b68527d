// The two stages of a pipeline over frames of a signal. Each vertex has one channel.

#include <poplar/Vertex.hpp>

using namespace poplar;

struct Smooth : Vertex {
  Input<Vector<float>> samples;
  Output<Vector<float>> smoothed;
  float weight;
  float level; // Carried from one frame to the next.

  void compute() {
    for (unsigned i = 0; i < samples.size(); ++i)
      smoothed[i] = level += weight * (samples[i] - level);
  }
};

struct Summarise : Vertex {
  Input<Vector<float>> samples;
  Output<Vector<float>> summary;

  void compute() {
    #pragma IPUpy_start [samples, summary]
    ordered = sorted(samples)
    summary[0], summary[1], summary[2] = ordered[0], ordered[len(ordered) // 2], ordered[-1]
    #pragma IPUpy_end
  }
};

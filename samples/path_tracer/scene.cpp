// The rest of the path tracer. A tile has one row of the image.
#include <cmath>
#include <ipu_builtins.h>
#include <poplar/Vertex.hpp>

using namespace poplar;

namespace {

struct Triple {
  float x, y, z;

  Triple operator+(Triple other) const { return {x + other.x, y + other.y, z + other.z}; }
  Triple operator-(Triple other) const { return {x - other.x, y - other.y, z - other.z}; }
  Triple operator*(Triple other) const { return {x * other.x, y * other.y, z * other.z}; }
  Triple operator*(float scale) const { return {x * scale, y * scale, z * scale}; }
  float dot(Triple other) const { return x * other.x + y * other.y + z * other.z; }
  Triple unit() const { return *this * (1 / std::sqrt(dot(*this))); }
};

struct Ball {
  Triple centre;
  float radius;
  Triple colour;
  bool is_mirror;
};

constexpr Ball balls[] = {
    {{0, -101, 5}, 100, {0.6, 0.6, 0.55}, false},
    {{-2.1, -0.02, 5.4}, 1, {0.8, 0.2, 0.15}, false},
    {{0, 0, 6}, 1, {0.9, 0.9, 0.9}, true},
    {{2.1, -0.02, 5.4}, 1, {0.15, 0.35, 0.8}, false},
    {{0.6, -0.66, 3.9}, 0.35, {0.9, 0.7, 0.25}, true},
};
constexpr int most_bounces = 6;

// A path takes just one number from its tile, so that a change in one path disturbs no other.
struct Noise {
  unsigned long long state = __builtin_ipu_urand64();

  // Between -0.5 and 0.5.
  float operator()() {
    state = state * 6364136223846793005 + 1;
    return int(state >> 32) * 0x1p-32f;
  }
};

Triple any_direction(Noise &noise) {
  const float height = 2 * noise(), angle = 2 * float(M_PI) * noise();
  const float radius = std::sqrt(1 - height * height);
  return {radius * std::cos(angle), radius * std::sin(angle), height};
}

Triple sky(Triple direction) {
  const float height = std::fmax(direction.y, 0.f);
  const bool is_sun = direction.dot({-0.6, 0.7, -0.39}) > 0.85f;
  return is_sun ? Triple{4, 3.6, 3} : Triple{0.8, 0.85, 0.9} - Triple{0.6, 0.45, 0.1} * height;
}

// The light that reaches the camera along one random path.
Triple follow(Triple direction) {
  Triple place = {0, 0.3, 0}, filter = {1, 1, 1};
  Noise noise;
  for (int bounce = 0; bounce < most_bounces; ++bounce) {
    const Ball *hit = nullptr;
    float nearest = INFINITY;
    for (const Ball &ball : balls) {
      const Triple offset = ball.centre - place;
      const float along = offset.dot(direction);
      const float depth = along * along - offset.dot(offset) + ball.radius * ball.radius;
      const float distance = depth > 0 ? along - std::sqrt(depth) : 0;
      if (distance > 0.001f && distance < nearest)
        hit = &ball, nearest = distance;
    }
    if (hit == nullptr)
      return filter * sky(direction);
    place = place + direction * nearest;
    filter = filter * hit->colour;
    const Triple normal = (place - hit->centre).unit();
    direction = hit->is_mirror ? direction - normal * (2 * direction.dot(normal))
                               : (normal * 1.001f + any_direction(noise)).unit();
  }
  return {0, 0, 0};
}

} // namespace

// Picks a point in each pixel. The image plane is two units wide.
template <class Number> struct Jitter : Vertex {
  Output<Vector<Number>> x, y;
  float height;

  void compute() {
    const float pixel = 2.f / x.size();
    Noise noise;
    for (unsigned column = 0; column < x.size(); ++column) {
      x[column] = (column + 0.5f + noise()) * pixel - 1;
      y[column] = (height + noise()) * pixel;
    }
  }
};

template <class Number> struct Trace : Vertex {
  Input<Vector<Number>> dx, dy, dz;
  Vector<InOut<Vector<float>>> light;

  void compute() {
    for (unsigned ray = 0; ray < dx.size(); ++ray) {
      const Triple seen = follow(Triple{dx[ray], dy[ray], dz[ray]}.unit());
      light[0][ray] += seen.x;
      light[1][ray] += seen.y;
      light[2][ray] += seen.z;
    }
  }
};

template struct Jitter<float>;
template struct Jitter<half>;
template struct Trace<float>;
template struct Trace<half>;

// The sweep of samples/heat_plate over one array, with a band of rows for each thread.

#include <pthread.h>

#include <cstddef>
#include <thread>
#include <utility>
#include <vector>

static void sweep(const float *before, float *after, size_t height, size_t width, float rate,
                  size_t first, size_t stop) {
  for (size_t y = first; y < stop; ++y) {
    const float *row = before + y * width;
    const float *above = y > 0 ? row - width : row;
    const float *below = y + 1 < height ? row + width : row;
    float *result = after + y * width;
    const auto update = [=](size_t x, float left, float right) {
      result[x] = row[x] + rate * (above[x] + below[x] + left + right - 4 * row[x]);
    };
    update(0, row[0], row[1]);
    for (size_t x = 1; x + 1 < width; ++x) update(x, row[x - 1], row[x + 1]);
    update(width - 1, row[width - 2], row[width - 1]);
  }
}

extern "C" void simulate(float *plate, float *spare, size_t height, size_t width, float rate,
                         size_t steps, size_t thread_count) {
  pthread_barrier_t barrier;
  pthread_barrier_init(&barrier, nullptr, thread_count);
  std::vector<std::thread> threads;
  for (size_t band = 0; band < thread_count; ++band)
    threads.emplace_back([=, &barrier]() mutable {
      const size_t first = height * band / thread_count, stop = height * (band + 1) / thread_count;
      for (size_t step = 0; step < steps; ++step) {
        sweep(plate, spare, height, width, rate, first, stop);
        pthread_barrier_wait(&barrier);
        std::swap(plate, spare);
      }
    });
  for (std::thread &thread : threads) thread.join();
  pthread_barrier_destroy(&barrier);
}

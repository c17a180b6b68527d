#pragma once

// How many readings each average takes in.
constexpr int window = 3;

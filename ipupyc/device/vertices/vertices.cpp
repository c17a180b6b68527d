// The vertices of every compiled model. All that is particular to a model reaches them as data, so
// they are built once.
//
// A vertex gets a block of each operand, in the order in which that is stored, and a *walk* that
// says where each position of its work lies in the block. So transposes and broadcasts move nothing.

#include <poplar/Vertex.hpp>

using namespace poplar;

// Element-wise steps, and then perhaps a reduction. `code` runs on `width` positions at a time, in
// registers of that many doubles, and its last instruction gives the result.
struct Map : Vertex {
  Vector<Input<Vector<float>>> float32_operands;
  Vector<Input<Vector<half>>> float16_operands;
  Vector<Input<Vector<int>>> int32_operands;
  Vector<Input<Vector<bool>>> bool_operands;
  // One of these four has a row.
  Vector<Output<Vector<float>>> float32_result;
  Vector<Output<Vector<half>>> float16_result;
  Vector<Output<Vector<int>>> int32_result;
  Vector<Output<Vector<bool>>> bool_result;
  Output<Vector<double>> registers;

  Vector<int> code, walks;
  Vector<double> numbers;
  int positions, width;
  // Each `span` positions are folded into one element by this opcode, and divided by `divisor`.
  int reduction, span;
  double divisor;

  void compute() {
    float as_float[1];
    half as_half[1];
    int as_int[1];
    #pragma IPUpy_start [float32_operands, float16_operands, int32_operands, bool_operands, \
                         float32_result, float16_result, int32_result, bool_result, r=registers, \
                         code, walks, numbers, positions, width, reduction, span, divisor, \
                         as_float, as_half, as_int]
    import math

    import elementwise as op

    def load(operand, walk, first, z, count):
        length, stride = walks[walk + 1], walks[walk + 2]
        while count:
            start = op.offset_at(walks, walk, first)
            run = min(length - first % length, count)
            for i in range(run):
                r[z + i] = operand[start + i * stride]
            first, z, count = first + run, z + run, count - run

    def convert(opcode, z, x, count):
        if opcode == op.TO_FLOAT32:
            for i in range(count):
                as_float[0] = r[x + i]
                r[z + i] = as_float[0]
        elif opcode == op.TO_FLOAT16:
            for i in range(count):
                as_half[0] = r[x + i]
                r[z + i] = as_half[0]
        elif opcode == op.TO_INT32:
            for i in range(count):
                as_int[0] = int(r[x + i])
                r[z + i] = as_int[0]
        else:
            for i in range(count):
                r[z + i] = 1.0 if r[x + i] != 0 else 0.0

    def calculate(opcode, z, x, y, count):
        if opcode == op.ADD:
            for i in range(count):
                r[z + i] = r[x + i] + r[y + i]
        elif opcode == op.SUBTRACT:
            for i in range(count):
                r[z + i] = r[x + i] - r[y + i]
        elif opcode == op.MULTIPLY:
            for i in range(count):
                r[z + i] = r[x + i] * r[y + i]
        elif opcode == op.DIVIDE:
            for i in range(count):
                r[z + i] = op.divide(r[x + i], r[y + i])
        elif opcode == op.MAXIMUM:
            for i in range(count):
                a, b = r[x + i], r[y + i]
                r[z + i] = a if a > b or a != a else b
        else:
            for i in range(count):
                a, b = r[x + i], r[y + i]
                r[z + i] = a if a < b or a != a else b

    def compare(opcode, z, x, y, count):
        if_less = 0.0 if opcode == op.EQUAL else 1.0
        if_equal = 1.0 if opcode == op.EQUAL or opcode == op.LESS_EQUAL else 0.0
        otherwise = 1.0 if opcode == op.NOT_EQUAL else 0.0
        for i in range(count):
            a, b = r[x + i], r[y + i]
            r[z + i] = if_less if a < b else if_equal if a == b else otherwise

    def apply(opcode, z, x, y, count):
        if opcode == op.NEGATIVE:
            for i in range(count):
                r[z + i] = -r[x + i]
        elif opcode == op.ABSOLUTE:
            for i in range(count):
                r[z + i] = abs(r[x + i])
        elif opcode == op.SQRT:
            for i in range(count):
                r[z + i] = math.nan if r[x + i] < 0 else math.sqrt(r[x + i])
        elif opcode < op.EXP:
            for i in range(count):
                r[z + i] = op.of_two(opcode, r[x + i], r[y + i])
        elif opcode < op.LOG:
            for i in range(count):
                r[z + i] = op.exponential(opcode, r[x + i])
        elif opcode < op.TANH:
            for i in range(count):
                r[z + i] = op.logarithm(opcode, r[x + i])
        elif opcode < op.SIN:
            for i in range(count):
                r[z + i] = op.hyperbolic(opcode, r[x + i])
        elif opcode < op.SIGN:
            for i in range(count):
                r[z + i] = op.circular(opcode, r[x + i])
        else:
            for i in range(count):
                r[z + i] = op.whole(opcode, r[x + i])

    def execute(at, first, count):
        opcode, z, x, y = code[at], code[at + 1], code[at + 2], code[at + 3]
        if opcode == op.LOAD_FLOAT32:
            load(float32_operands[x], y, first, z, count)
        elif opcode == op.LOAD_FLOAT16:
            load(float16_operands[x], y, first, z, count)
        elif opcode == op.LOAD_INT32:
            load(int32_operands[x], y, first, z, count)
        elif opcode == op.LOAD_BOOL:
            load(bool_operands[x], y, first, z, count)
        elif opcode == op.LOAD_NUMBER:
            number = numbers[x]
            for i in range(count):
                r[z + i] = number
        elif opcode < op.ADD:
            convert(opcode, z, x, count)
        elif opcode < op.WHERE:
            calculate(opcode, z, x, y, count)
        elif opcode == op.WHERE:
            otherwise = code[at + 4]
            for i in range(count):
                r[z + i] = r[y + i] if r[x + i] != 0 else r[otherwise + i]
        elif opcode < op.NEGATIVE:
            compare(opcode, z, x, y, count)
        else:
            apply(opcode, z, x, y, count)

    def fold(total, x, count):
        if reduction == op.ADD:
            for i in range(count):
                total += r[x + i]
        elif reduction == op.MULTIPLY:
            for i in range(count):
                total *= r[x + i]
        else:
            sign = 1.0 if reduction == op.MAXIMUM else -1.0
            for i in range(count):
                a = r[x + i]
                total = a if sign * a > sign * total or a != a else total
        return total

    def store(first, x, count):
        if len(float32_result):
            floats = float32_result[0]
            for i in range(count):
                floats[first + i] = r[x + i]
        elif len(float16_result):
            halves = float16_result[0]
            for i in range(count):
                halves[first + i] = r[x + i]
        elif len(int32_result):
            ints = int32_result[0]
            for i in range(count):
                ints[first + i] = int(r[x + i])
        else:
            bools = bool_result[0]
            for i in range(count):
                bools[first + i] = r[x + i] != 0

    def run():
        result = code[len(code) - op.INSTRUCTION_LENGTH + 1]
        total, stored = 0.0, 0
        for first in range(0, positions, width):
            count = ready = min(width, positions - first)
            for at in range(0, len(code), op.INSTRUCTION_LENGTH):
                execute(at, first, count)
            if reduction:
                done = ready = 0
                while done < count:
                    seen = (first + done) % span
                    if seen == 0:
                        total, seen, done = r[result + done], 1, done + 1
                    length = min(span - seen, count - done)
                    total = fold(total, result + done, length)
                    done += length
                    if seen + length == span:
                        r[result + ready] = total / divisor
                        ready += 1
            store(stored, result, ready)
            stored += ready

    run()
    #pragma IPUpy_end
  }
};

// A block of a stack of matrix products. A sum rounds to its type after every four terms.
struct Product : Vertex {
  // One of these three has two rows, the left operand and the right.
  Vector<Input<Vector<float>>> float32_operands;
  Vector<Input<Vector<half>>> float16_operands;
  Vector<Input<Vector<int>>> int32_operands;
  // One of these three has a row.
  Vector<InOut<Vector<float>>> float32_sums;
  Vector<InOut<Vector<half>>> float16_sums;
  Vector<InOut<Vector<int>>> int32_sums;

  // Two walks over the stack: that of `left`, and at `right_walk` that of `right`.
  Vector<int> walks;
  int right_walk, rows, depth, columns;
  int left_row, left_term, right_term, right_column;  // Strides.
  int continues;  // Whether `sums` holds the sums of earlier terms.
  int selects;    // Whether a zero in `left` leaves its term out, even an infinity or a NaN.

  void compute() {
    #pragma IPUpy_start [float32_operands, float16_operands, int32_operands, \
                         float32_sums, float16_sums, int32_sums, \
                         walks, right_walk, rows, depth, columns, \
                         left_row, left_term, right_term, right_column, continues, selects]
    from elementwise import offset_at

    def add_one_term(left, right, sums, z, x, y):
        a = left[x]
        if a != 0 or not selects:
            for j in range(columns):
                sums[z + j] += a * right[y + j * right_column]

    def add_four_terms(left, right, sums, z, x, y0):
        a0, a1 = left[x], left[x + left_term]
        a2, a3 = left[x + 2 * left_term], left[x + 3 * left_term]
        y1, y2, y3 = y0 + right_term, y0 + 2 * right_term, y0 + 3 * right_term
        if right_column == 1:  # This loop can be vectorised.
            for j in range(columns):
                sums[z + j] += (a0 * right[y0 + j] + a1 * right[y1 + j]
                                + a2 * right[y2 + j] + a3 * right[y3 + j])
        else:
            for j in range(columns):
                at = j * right_column
                sums[z + j] += (a0 * right[y0 + at] + a1 * right[y1 + at]
                                + a2 * right[y2 + at] + a3 * right[y3 + at])

    def multiply(left, right, sums):
        if not continues:
            for i in range(len(sums)):
                sums[i] = 0
        in_fours = 0 if selects else depth - depth % 4
        for matrix in range(len(sums) // (rows * columns)):
            corner, y = offset_at(walks, 0, matrix), offset_at(walks, right_walk, matrix)
            for row in range(rows):
                z, x = (matrix * rows + row) * columns, corner + row * left_row
                for term in range(0, in_fours, 4):
                    add_four_terms(left, right, sums, z, x + term * left_term, y + term * right_term)
                for term in range(in_fours, depth):
                    add_one_term(left, right, sums, z, x + term * left_term, y + term * right_term)

    # Each call gets native code for its own types.
    if len(float32_operands):
        multiply(float32_operands[0], float32_operands[1], float32_sums[0])
    elif len(int32_operands):
        multiply(int32_operands[0], int32_operands[1], int32_sums[0])
    elif len(float32_sums):
        multiply(float16_operands[0], float16_operands[1], float32_sums[0])
    else:
        multiply(float16_operands[0], float16_operands[1], float16_sums[0])
    #pragma IPUpy_end
  }
};

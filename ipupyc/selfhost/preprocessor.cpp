// ipupyc's preprocessor, as vertices that ipupyc builds. Only its scanner is not the host's.
// ipupyc/extract/messages.py describes requests and replies.
#include <poplar/Vertex.hpp>
using namespace poplar;

// Answers one request. The reply stays in the tile's heap, since nobody knows its size beforehand.
struct Preprocess : Vertex {
  Input<Vector<unsigned char>> request;

  void compute() {
    #pragma IPUpy_start [request]
    def preprocess_source(path, content, *modules):
        from ipupyc.extract import writer
        from ipupyc.extract.blocks import Block, read_regions
        from ipupyc.extract.plain_scanner import find_regions
        from ipupyc.extract.source import Source

        carried = []
        for start in range(0, len(modules), 5):
            name, file, kind, text = map(decode, modules[start : start + 4])
            carried.append(writer.module_record(name, file, kind == "1", text, modules[start + 4]))
        source = Source(decode(path), content)
        parts = read_regions(source, find_regions(source), certain=True)
        records = [writer.block_record(part.kernel) for part in parts if isinstance(part, Block)]
        return encode(writer.write_prologue(records + carried) + writer.write_body(source, parts))

    def compile_one_module(path, source):
        from ipupyc.compiler import compile_module

        return compile_module(decode(source), decode(path))

    def compile_bare_module(path, source):
        from ipupyc.compiler.remarks import compile_without_remarks

        return compile_without_remarks(decode(source), decode(path))

    def answer(kind, *arguments):
        from ipupyc.diagnostics import CompileError

        jobs = {
            messages.SOURCE: preprocess_source,
            messages.MODULE: compile_one_module,
            messages.BARE_MODULE: compile_bare_module,
        }
        try:
            return [messages.DONE, jobs[kind](*arguments)]
        except CompileError as error:
            return [messages.REFUSED, encode(str(error))]

    from ipupyc.extract import messages
    from ipupyc.extract.messages import decode, encode

    try:
        reply = messages.pack(answer(*messages.unpack(memoryview(request))))
    except MemoryError:
        reply = b""
    messages.unsent[:] = [memoryview(reply)]
    #pragma IPUpy_end
  }
};

// Hands over the next piece of the reply.
struct Fetch : Vertex {
  Output<Vector<unsigned char>> piece;
  Output<int> length;

  void compute() {
    #pragma IPUpy_start [piece, length]
    from ipupyc.extract.messages import unsent

    length[0] = count = min(len(unsent[0]), len(piece))
    memoryview(piece)[:count] = unsent[0][:count]
    unsent[0] = unsent[0][count:]
    #pragma IPUpy_end
  }
};

"""Writes whole functions: the parameters, the body, and the two ways out."""

from __future__ import annotations

from ipupyc.diagnostics import CompileError

from .ir import quoted
from .operands import Constant, Operand, Term
from .signatures import RAISED_WORD
from .statements import Statements
from .types import BOOL, NEVER, VOID, Reference, SubsetError, WordType


class FunctionWriter(Statements):
    def write_definition(self) -> None:
        """Lower the function as it was written."""
        definition = self.scope.definition
        if definition.traits.assembly:
            text = self._assembly(definition.traits.assembly)
            if self.program.machine.triple:
                self._leave_to_assembler(text)
                return
            self.ir.do(f'call void asm sideeffect {quoted(text.replace("$", "$$"))}, ""()')
            self.ir.terminate("unreachable")
        else:
            names = self.scope.names
            names.update(
                {name: Constant(value) for name, value in self.signature.constants.items()}
            )
            for name, argument in zip(self.signature.parameters, self._arguments(), strict=True):
                names[name] = place = self.new_place(argument.type)
                self.store(place, argument)
            self.run(definition.node.body)
            if self.is_reachable and self.signature.result not in (VOID, None):
                raise SubsetError("this function can reach its end without `return`")
            self.give(Constant(None))
        attributes = definition.traits.attributes + self.attributes
        self._finish(attributes, is_public=definition.traits.symbol is not None)

    def write_adapter(self) -> None:
        """Write what a pointer to the function points at.

        Every such pointer returns the exception flag, whether or not its function can raise. The
        function may ask for a more exact class than the pointer's type gives it.
        """
        definition = self.scope.definition
        positional: list[Term] = []
        named: dict[str, Term] = {}
        written = definition.signature.parameters.values()
        for parameter, argument in zip(written, self._arguments(), strict=False):
            wanted = self.program.parameter_type(definition, parameter.name, {})
            is_cast = isinstance(wanted, Reference) and isinstance(
                argument.type, Reference | WordType
            )
            passed = self.reinterpret(argument, wanted) if is_cast else self.promote(argument)
            if parameter.kind is parameter.KEYWORD_ONLY:
                named[parameter.name] = passed
            else:
                positional.append(passed)
        self.give(self.call(Constant(definition.function), *positional, **named))
        self._finish([], is_public=False)

    def _arguments(self) -> list[Operand]:
        types = self.signature.parameters.values()
        return [Operand(stored, f"%a{index}") for index, stored in enumerate(types)]

    def _assembly(self, texts: dict[str, str]) -> str:
        architecture = self.program.machine.architecture
        if architecture not in texts:
            raise SubsetError(f"this function has no assembly for {architecture}")
        return texts[architecture]

    def _leave_to_assembler(self, text: str) -> None:
        """llvmlite assembles only for the host."""
        own, name = self.signature, self.signature.name[1:]
        self.program.module.declare(
            own.name, own.returned, [each.llvm for each in own.parameters.values()]
        )
        self.program.assembly += f".globl {name}\n.hidden {name}\n.p2align 2\n{name}:\n"
        self.program.assembly += f".cfi_startproc\n{text}\n.cfi_endproc\n"

    def _finish(self, attributes: list[str], is_public: bool) -> None:
        own = self.signature
        if self.on_escape.narrowing is not None:
            if own.convention != "subset":
                message = f"an exception could escape from this {own.convention} function"
                raise CompileError(
                    message, self.scope.definition.source.span(self.scope.definition.node)
                )
            own.can_raise = True
        own.result = own.result or NEVER
        self._return()
        parameters = ["ptr %ambient"] if own.takes_ambient else []
        parameters += [
            f"i1 zeroext {a.text}" if a.type == BOOL else str(a) for a in self._arguments()
        ]
        self.program.module.definitions.append(
            f"define {'' if is_public else 'internal '}{own.prefix}{own.returned} {own.name}"
            f"({', '.join(parameters)}) {' '.join(self._attributes(attributes))} "
            f"!dbg {self.ir.subprogram} {{\n{self.ir.text()}\n}}"
        )

    def _attributes(self, wanted: list[str]) -> list[str]:
        machine = self.program.machine
        if not machine.is_small:
            return [*wanted, "nounwind", "uwtable"]
        kept = [each for each in wanted if each not in ("alwaysinline", "optnone")]
        kept += ["minsize", "optsize", "nounwind"]
        if machine.is_library:  # Its own `memcpy` must not be recognised, and made to call itself.
            kept += ['"no-builtins"', f'section ".text.{self.signature.name[2:]}']
        return kept

    def _return(self) -> None:
        """Both ways out share one `ret`. With two, a caller that inlines this function would merge
        whole pairs of result and flag, and test the flag even where it is known."""
        own, way_out, flag = self.signature, self.label(), self.new_place(BOOL)
        for label in self.scope.on_return.label, self.on_escape:
            if self.enter(label):
                self.store(flag, Constant(label is self.on_escape))
                self.jump(way_out)
        if not self.enter(way_out):
            return
        assert own.result is not None
        if own.result.llvm == "void":
            self.ir.terminate(f"ret {self.load(flag) if own.can_raise else 'void'}")
            return
        value = Operand(own.result, "poison")
        if self.result is not None:
            value = self.compute(own.result, f"load {own.result.llvm}, ptr {self.result.address}")
        if own.can_raise and own.folds_flag:
            word = self.ir.compute(f"select {self.load(flag)}, i64 {RAISED_WORD}, {value}")
            self.ir.terminate(f"ret i64 {word}")
        elif own.can_raise:
            half = self.ir.compute(f"insertvalue {own.returned} poison, {value}, 0")
            whole = self.ir.compute(f"insertvalue {own.returned} {half}, {self.load(flag)}, 1")
            self.ir.terminate(f"ret {own.returned} {whole}")
        else:
            self.ir.terminate(f"ret {value}")

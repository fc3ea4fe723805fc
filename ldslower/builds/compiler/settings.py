"""The settings of clang and lld that are known to survive when a job is cut in two. Any other means a plain build.

The second half of a compile reads IR, for which clang parses no language options (`CompilerInvocation.cpp`). So each
option of `clang -cc1` is listed by where it takes effect, as `Options.td` and `BackendUtil.cpp` have it. Those of lld
follow its `ELF/LTO.cpp`.

In the lists, `*` stands for any text, and `NAME:` for an option whose value is the next word.
"""

import fnmatch
import re
from collections.abc import Iterator, Sequence, Set
from functools import cached_property

from ldslower.errors import LowerError

Setting = tuple[str, ...]
"""An option with its value, if that is a word of its own."""


class Names:
    """A set of options."""

    def __init__(self, listed: str) -> None:
        names = listed.split()
        self.with_value = frozenset(name[:-1] for name in names if name.endswith(":"))
        self._names = names

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        """A compile for the host alone never needs it."""
        return re.compile("|".join(fnmatch.translate(name.removesuffix(":")) for name in self._names))

    def __contains__(self, option: str) -> bool:
        # `-fno-NAME` takes effect where `-fNAME` does.
        return any(self._pattern.match(spelling) for spelling in (option, re.sub(r"^(-[fmg])no-", r"\1", option)))


# These end in the IR, or in a file that the first half writes. The second half does not get them.
_FRONT_END = Names("""
    -D: -D* -U: -U* -include: -include-pch: -imacros: -isysroot: -idirafter: -iquote: -iprefix: -iwithprefix: -isystem:
    -iwithprefixbefore: -c-isystem: -cxx-isystem: -objc-isystem: -objcxx-isystem: -internal-isystem: -ivfsoverlay:
    -internal-externc-isystem: -nostdsysteminc -nostdinc++ -nobuiltininc -undef -stdlib=* -std=* -pthread -P -C -H
    -source-date-epoch: --embed-dir=* -dependency-file: -MT: -MP -MV -sys-header-deps -module-file-deps -v
    -header-include-file: -serialize-diagnostic-file: -ftime-trace* -fdepfile-entry=* -fvalidate-ast-input-files-content
    -mlink-builtin-bitcode: -mlink-bitcode-file: -mlink-builtin-bitcode-postopt -aux-triple: -aux-target-cpu:
    -aux-target-feature: -cuid=* -fcuda-* -fhip-* -fgpu-* --gpu-* -mprintf-kind=* --hipstdpar* --offload-new-driver
    --no-offloadlib -nogpulib -foffload-uniform-block --offload-targets=* -foffload-implicit-host-device-templates
    -fopenmp -fopenmp-host-ir-file-path: -fopenmp-* -finclude-default-header -fdeclare-opencl-builtins -cl-ext=*
    -fatomic-* -munsafe-fp-atomics -mamdgpu-ieee -faccess-control -faligned-allocation -faligned-alloc-unavailable
    -fapply-global-visibility-to-externs -fasm -fassume-* -fblocks -fbracket-depth: -fbracket-depth=* -fbuiltin
    -fbuiltin-* -fchar8_t -fcheck-new -fclang-abi-compat=* -fconst-strings -fconstexpr-* -fconvergent-functions
    -fcoroutines -fcxx-exceptions -fdeclspec -fdelayed-template-parsing -fdelete-null-pointer-checks -fdeprecated-macro
    -fdigraphs -fdollars-in-identifiers -felide-constructors -femit-all-decls -fexceptions -fexec-charset:
    -fexperimental-library -ffinite-loops -ffreestanding -ffile-reproducible -fgnu-keywords -fgnu89-inline
    -fgnuc-version=* -fimplicit-modules -fmacro-prefix-map=* -fmath-errno -fmax-type-align=* -fms-extensions
    -fnative-half-* -fnew-alignment=* -foperator-names -fpack-struct=* -frtti -frtti-data -fsigned-char
    -fsized-deallocation -fskip-odr-check-in-gmf -fstrict-flex-arrays=* -ftemplate-depth=* -ftemplate-depth:
    -fthreadsafe-statics -ftrapv -ftrigraphs -fshort-enums -ftrivial-auto-var-init* -fuse-cxa-atexit -fvisibility*
    -ftype-visibility=* -fwrapv -fwrapv-pointer -complex-range=* -fcx-* -ffloat16-excess-precision=*
    -fbfloat16-excess-precision=* -ffp-eval-method=* -fhalf-no-semantic-interposition -fsemantic-interposition
    -stack-protector: -stack-protector-buffer-size: -function-alignment: -fcf-protection=* -fparse-all-comments
    -fmodules-validate-system-headers -fcxx-modules -fc++-static-destructors=* -fenable-matrix
    -flax-vector-conversions=* -fms-compatibility* -fmath-builtin -fpch-instantiate-templates -building-pch-with-obj
    -fprotect-parens -fwritable-strings -foperator-arrow-depth=* -fignore-exceptions -fgnu-inline-asm -no-pthread
    -fstrict-float-cast-overflow -fforce-emit-vtables -fmerge-functions -fwarn-stack-size=* -fextend-variable-liveness=*
    -debug-forward-template-params -gomit-unreferenced-methods -fsafe-buffer-usage-suggestions
""")
# An empty source needs these language options, to set up the code generator and to agree with the module's flags.
# IR does without them, since its functions' attributes hold all but the choice to fuse everywhere.
_OF_THE_LANGUAGE = Names("""
    -ffp-contract=* -ffast-math -ffinite-math-only -funsafe-math-optimizations -menable-no-infs -menable-no-nans
    -fapprox-func -fsigned-zeros -mreassociate -freciprocal-math -frounding-math -ffp-exception-behavior=* -cl-*
    -fwchar-type=* -fsigned-wchar
""")
# clang reads these whatever the input is, so both halves get them.
_BOTH_HALVES = Names("""
    -triple: -target-cpu: -tune-cpu: -target-feature: -mcode-object-version=* -mrelocation-model: -pic-level:
    -pic-is-pie -mcmodel=* -O -O[0-4gsz] -Ofast -S -emit-obj -o: -I: -resource-dir: -main-file-name: -dumpdir:
    -save-temps=* -mllvm: -disable-free -clear-ast-before-backend -disable-llvm-verifier -discard-value-names
    -disable-O0-optnone -disable-llvm-passes -disable-llvm-optzns -disable-lifetime-markers -emit-llvm-uselists
    -fverify-intermediate-code -W* -R* -w -pedantic -pedantic-errors -fdiagnostics-format: -fdiagnostics-show-category:
    -fdiagnostics-* -fshow-* -fcolor-diagnostics -fansi-escape-codes -fcaret-diagnostics* -fmessage-length=*
    -ferror-limit: -ftabstop: -f*-backtrace-limit=* -fspell-checking* -felide-type -ftime-report*
    --warning-suppression-mappings=* -debug-info-kind=* -debug-info-macro -debugger-tuning=* -dwarf-version=*
    -dwarf-debug-flags: -dwarf-ext-refs -dwarf-explicit-import -record-command-line: -fdebug-compilation-dir: -fdebug-*
    -fcoverage-compilation-dir=* -fcoverage-prefix-map=* -ffile-compilation-dir=* -fdwarf2-cfi-asm -fdwarf-directory-asm
    -fsplit-dwarf-inlining -gcolumn-info -gdwarf64 -gembed-source -ggnu-pubnames -gpubnames -ginline-line-tables
    -gkey-instructions -gsimple-template-names=* -gstrict-dwarf -gtemplate-alias -gheterogeneous-dwarf*
    -gstructor-decl-linkage-names -gcall-site-info --compress-debug-sections=* -object-file-name=* -split-dwarf-file:
    -split-dwarf-output: -stack-usage-file: -opt-record-file: -opt-record-format: -opt-record-passes: -faddrsig
    -fautolink -fcommon -fdata-sections -ffunction-sections -funique-section-names -fdenormal-fp-math* -finline
    -finline-* -fjump-tables -fkeep-* -fmerge-all-constants -foptimize-sibling-calls -fplt -fstack-size-section
    -fstack-clash-protection -fstrict-enums -fstrict-return -fstrict-vtable-pointers -funroll-loops -funwind-tables=*
    -fuse-init-array -fverbose-asm -fzero-initialized-in-bss -fident -Qn -Qy -floop-interchange -fveclib=none
    -fdirect-access-external-data -falign-loops=* -ftls-model=* -mconstructor-aliases -mframe-pointer=* -mrelax-all
    -mnoexecstack -massembler-* -mprefer-vector-width=* -relaxed-aliasing -*-tbaa -vectorize-loops -vectorize-slp
    -enable-noundef-analysis -no-enable-noundef-analysis -disable-red-zone
""")
# LLVM's own options, which only tune a pass. None prints, stops the pipeline or changes how LDS is laid out.
_LLVM = Names("""
    amdgpu-internalize-symbols amdgpu-early-inline-all amdgpu-function-calls amdgpu-prelink amdgpu-inline-*
    amdgpu-kernarg-preload* amdgpu-unroll-* amdgpu-spill-* amdgpu-sched* amdgpu-use-amdgpu-trackers amdgpu-mfma-*
    amdgpu-coerce-illegal-types amdgpu-enable-max-ilp-scheduling-strategy amdgpu-atomic-optimizer-strategy
    amdgpu-load-store-vectorizer amdgpu-scalarize-global-loads amdgpu-simplify-libcall amdgpu-use-native
    amdgpu-dpp-combine amdgpu-sdwa-peephole amdgpu-disable-*-reschedule amdgpu-enable-hipstdpar amdgpu-waitcnt-forcezero
    amdhsa-code-object-version enable-misched enable-post-misched lsr-drop-solution greedy-* inline-threshold
    inlinehint-threshold unroll-* pragma-unroll-* vectorize-* slp-threshold disable-lsr disable-dwarf-locations
    disable-machine-licm disable-machine-sink structurizecfg-skip-uniform-regions openmp-opt-disable*
    openmp-opt-inline-device force-import-all avail-extern-* import-instr-limit mattr generate-arange-section
    debugger-tune function-sections data-sections stack-size-section emulated-tls crash-diagnostics-dir pass-remarks
    pass-remarks-missed pass-remarks-analysis treat-scalable-fixed-error-as-warning
""")
_LANGUAGES = re.compile(r"ir|(hip|cl|clcpp|c\+\+)(-cpp-output)?|c|cpp-output")

# An option that renames or defines symbols, such as `--wrap`, would act twice, and is not here.
_LINKER = Names("""
    -flavor: -m: -o: -L* -u: -undefined: -undefined=* -shared -r -relocatable -no-undefined -allow-shlib-undefined
    -whole-archive -no-whole-archive -start-lib -end-lib -start-group -end-group -( -) -as-needed -no-as-needed
    -gc-sections -no-gc-sections -icf=* -s -S -strip-all -strip-debug -x -X -discard-* -O[0-3] -Bsymbolic* -z: -E
    -export-dynamic -export-dynamic-symbol=* -version-script: -version-script=* -soname: -soname=* -rpath: -rpath=*
    -build-id -build-id=* -hash-style=* -eh-frame-hdr -enable-new-dtags -emit-relocs -compress-debug-sections=*
    -fatal-warnings -no-fatal-warnings -color-diagnostics* -no-color-diagnostics -error-limit=* -demangle -no-demangle
    -threads=* -thinlto-jobs=* -thinlto-cache-dir: -thinlto-cache-dir=* -thinlto-cache-policy=* -lto-partitions=*
    -lto-O[0-3] -lto-CGO[0-3] -mllvm: -mllvm=* -plugin: -plugin-opt: -plugin=* -plugin-opt=-* -plugin-opt=mcpu=*
    -plugin-opt=O[0-3] -plugin-opt=thinlto -plugin-opt=jobs=* -plugin-opt=cache-dir=* -plugin-opt=lto-partitions=*
    -disable-verify -dependency-file: -dependency-file=* -Map: -Map=* -save-temps -plugin-opt=save-temps
    -plugin-opt=dwo_dir=* -plugin-opt=opt-remarks-* -opt-remarks-filename: -opt-remarks-passes: -opt-remarks-format:
""")
_LINKER_KEYWORDS = ("defs", "now", "lazy", "relro", "norelro", "noexecstack", "text")


def of_compile(arguments: Sequence[str], language: str) -> list[Setting]:
    """Returns what the code generator needs of the arguments of `clang -cc1`. Refuses those that are not known."""
    if not _LANGUAGES.fullmatch(language):
        raise unknown(("-x", language))
    carried = []
    for setting in _grouped(arguments, _FRONT_END.with_value | _BOTH_HALVES.with_value):
        option, value = setting[0], setting[-1]
        if option in _FRONT_END:
            continue
        is_known = option in _BOTH_HALVES or option in _OF_THE_LANGUAGE
        if not is_known or _has_unknown_value(option, value):
            raise unknown(setting)
        carried.append(setting)
    return carried


def of_link(arguments: Sequence[str]) -> list[Setting]:
    """Returns lld's arguments, each option in one word if lld allows that. Refuses those that are not known."""
    with_value = {spelling for name in _LINKER.with_value for spelling in (name, f"-{name}")}
    settings = [_in_one_word(setting) for setting in _grouped(arguments, with_value)]
    for setting in settings:
        word = re.sub("^--", "-", setting[0])
        option, _, value = "=".join((word, *setting[1:])).partition("=")
        if option == "-plugin-opt":
            option, value = ("-mllvm", value) if value.startswith("-") else f"-{value}".partition("=")[::2]
        if word.startswith("-") and (word not in _LINKER or _has_unknown_value(option, value)):
            raise unknown(setting)
    return settings


def _in_one_word(setting: Setting) -> Setting:
    name = setting[0].lstrip("-")
    if len(setting) == 1 or len(name) == 1 or name == "flavor":
        return setting
    if name == "mllvm":
        return (f"-plugin-opt={setting[1]}",)
    # lld takes these in one word only under the names that they have in its plugin.
    return (f"-plugin-opt={name}={setting[1]}" if name.startswith("opt-remarks-") else "=".join(setting),)


def unknown(setting: Setting) -> LowerError:
    return LowerError(f"`{' '.join(setting)}` is not known to survive when code is generated in a step of its own")


def _has_unknown_value(option: str, value: str) -> bool:
    if option == "-mllvm":
        return value.lstrip("-").partition("=")[0] not in _LLVM
    if option in ("-opt-record-format", "-opt-remarks-format"):
        # Each half writes remarks, and only in YAML can one list follow another.
        return value != "yaml"
    return option == "-z" and value not in _LINKER_KEYWORDS


def _grouped(arguments: Sequence[str], with_value: Set[str]) -> Iterator[Setting]:
    words = iter(arguments)
    for word in words:
        yield (word, next(words, "")) if word in with_value else (word,)

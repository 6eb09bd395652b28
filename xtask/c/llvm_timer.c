// Times LLVM's backend from parsed IR to an object in memory, leaving out start-up and parsing.
//
// Usage: llvm_timer PROCESSOR FEATURES RUNS FILE.ll. Prints each run's nanoseconds on a line.

#include <llvm-c/Core.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static char *problem;

static void must_succeed(LLVMBool failed) {
    if (failed) {
        fprintf(stderr, "%s\n", problem);
        exit(1);
    }
}

static long long nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int count, char **arguments) {
    if (count != 5) return 2;
    const char *triple = "amdgcn-amd-amdhsa";
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMTargetRef backend;
    must_succeed(LLVMGetTargetFromTriple(triple, &backend, &problem));
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(backend, triple, arguments[1], arguments[2],
                                LLVMCodeGenLevelAggressive, LLVMRelocPIC, LLVMCodeModelDefault);

    LLVMMemoryBufferRef text, object;
    LLVMModuleRef parsed;
    must_succeed(LLVMCreateMemoryBufferWithContentsOfFile(arguments[4], &text, &problem));
    must_succeed(LLVMParseIRInContext(LLVMContextCreate(), text, &parsed, &problem));
    for (int left = atoi(arguments[3]); left > 0; left--) {
        // Code generation changes its module.
        LLVMModuleRef module = LLVMCloneModule(parsed);
        long long start = nanoseconds();
        must_succeed(LLVMTargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &problem, &object));
        printf("%lld\n", nanoseconds() - start);
        LLVMDisposeMemoryBuffer(object);
        LLVMDisposeModule(module);
    }
}

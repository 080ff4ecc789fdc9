// Builds a file into the program.
#pragma once

// The assembler brings the file in as a string, from the project's root; the tool's tool.mk tells make about
// it.
#define EMBED(name, path)                                                                                    \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n" #name "_end: .byte 0\n.popsection");   \
    extern __attribute__((visibility("hidden"))) const char(name)[], name##_end[]

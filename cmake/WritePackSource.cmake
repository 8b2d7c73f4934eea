# cmake -DNAME=identifier -DPACK=file -DOUTPUT=source -DFORMAT=ELF -P WritePackSource.cmake
# Writes the definitions that EmbedPack.cmake declares. The bytes are aligned, in case they are
# texels.
file(SIZE ${PACK} size)
file(WRITE ${OUTPUT} "#include \"${NAME}.h\"\nconst size_t ${NAME}_size = ${size};\n")

if(FORMAT STREQUAL "ELF")
  # The assembler copies in at once what a compiler would take a minute to parse.
  file(APPEND ${OUTPUT} "__asm__(\".pushsection .rodata\\n.globl ${NAME}\\n.hidden ${NAME}\\n.balign 16\\n\"
        \"${NAME}: .incbin \\\"${PACK}\\\"\\n.popsection\");\n")
else()
  file(READ ${PACK} digits HEX)
  string(REPEAT "." 64 line)
  string(REGEX REPLACE "${line}" "\\0\n" digits "${digits}")
  string(REGEX REPLACE "[0-9a-f]." "0x\\0," bytes "${digits}")
  file(APPEND ${OUTPUT} "#ifdef _MSC_VER\n__declspec(align(16))\n#else\n__attribute__((aligned(16)))\n#endif\n")
  file(APPEND ${OUTPUT} "const unsigned char ${NAME}[] = {\n${bytes}};\n")
endif()

# cmake -DFOLDER=kernels -DOUTPUT=file -P EmbedKernels.cmake
# Writes {"name", "text"} for each .cl and .txt file, to initialise a map.
file(GLOB_RECURSE kernels RELATIVE ${FOLDER} ${FOLDER}/*.cl ${FOLDER}/*.txt)
set(entries "")
foreach(kernel IN LISTS kernels)
  file(READ ${FOLDER}/${kernel} text)
  string(APPEND entries "{\"${kernel}\", R\"kernel(${text})kernel\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${entries}")

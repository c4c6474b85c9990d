# llama-server for `soda bench`, linked to the libraries that node-llama-cpp loads. Only the server's
# own files are compiled, so both sides run the same machine code for the model, the samplers and
# the templates.
#   SOURCE     a checkout of node-llama-cpp's llama/gitRelease.bundle
#   LIBRARIES  a folder with copies of its libraries, to which the program is then moved
cmake_minimum_required(VERSION 3.19)
project(llama-server C CXX)
set(CMAKE_CXX_STANDARD 17)
find_package(Threads REQUIRED)

file(GLOB prebuilt "${LIBRARIES}/libllama*" "${LIBRARIES}/libggml.*" "${LIBRARIES}/libggml-base.*")
link_libraries(${prebuilt} Threads::Threads ${CMAKE_DL_LIBS})
add_compile_options(-w)
add_compile_definitions(NDEBUG LLAMA_SUBPROCESS)
foreach(folder . include ggml/include common vendor vendor/hash tools/mtmd tools/server)
  include_directories("${SOURCE}/${folder}")
endforeach()

# The server needs its code for pictures and sound in order to link. No benchmark reaches it, so it
# is compiled as quickly as can be.
file(GLOB media "${SOURCE}/tools/mtmd/clip.cpp" "${SOURCE}/tools/mtmd/mtmd*.cpp")
list(FILTER media EXCLUDE REGEX "-cli.cpp$")
file(GLOB_RECURSE hashes "${SOURCE}/vendor/hash/*.c" "${SOURCE}/vendor/hash/*.cpp")
set_source_files_properties("${SOURCE}/vendor/hash/sha1/sha1.c" PROPERTIES LANGUAGE CXX)
add_library(media OBJECT ${media} ${hashes})
file(GLOB encoders "${SOURCE}/tools/mtmd/models/*.cpp")
add_library(encoders OBJECT ${encoders})
set_target_properties(encoders PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# Given no folder of pages, this writes an empty web interface.
add_executable(embed "${SOURCE}/tools/ui/embed.cpp")
add_custom_command(OUTPUT ui.cpp ui.h COMMAND embed ui.cpp ui.h)

file(GLOB server "${SOURCE}/tools/server/*.cpp")
add_executable(llama-server ${server} ui.cpp)
target_include_directories(llama-server PRIVATE "${CMAKE_BINARY_DIR}")
# As in llama.cpp's release build.
target_compile_options(llama-server PRIVATE -O3)
target_link_libraries(llama-server media encoders)
set_target_properties(llama-server PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH "$ORIGIN")

# For FetchContent and add_subdirectory. The project itself is built with meson.
cmake_minimum_required(VERSION 4.4)
project(fluxion LANGUAGES NONE)
add_library(fluxion INTERFACE)
add_library(fluxion::fluxion ALIAS fluxion)
target_include_directories(fluxion INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}/include")
target_compile_features(fluxion INTERFACE cxx_std_20)

# With Xbyak's headers on the include path, batches and programs make machine code.
find_package(xbyak QUIET GLOBAL)
target_link_libraries(fluxion INTERFACE $<TARGET_NAME_IF_EXISTS:xbyak::xbyak>)

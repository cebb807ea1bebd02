cmake_minimum_required(VERSION 3.14)
project(consumer CXX)

if(DEFINED FLUXION_GIT)
  include(FetchContent)
  FetchContent_Declare(fluxion GIT_REPOSITORY "${FLUXION_GIT}" GIT_TAG "${FLUXION_TAG}")
  FetchContent_MakeAvailable(fluxion)
else()
  find_package(fluxion 0.1 REQUIRED)
endif()

add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE fluxion::fluxion)

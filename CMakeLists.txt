cmake_minimum_required(VERSION 3.20)
project(tickmark VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "Telemetry for garbage collectors, allocators and language runtimes")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
option(TICKMARK_COMMAND "Build the tickmark command and its adapters" ${top_level})
option(TICKMARK_TESTS "Build the unit tests, which need cmocka" OFF)
option(TICKMARK_WERROR "Treat warnings as errors" ${top_level})
option(TICKMARK_TIDY "Run clang-tidy on each source file as it is compiled" OFF)
set(TICKMARK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(top_level AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
find_package(Threads REQUIRED)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# The build tree has the shape of an installed one, so the command finds its adapters in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_BINDIR}")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${CMAKE_INSTALL_LIBDIR}")

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    $<$<BOOL:${TICKMARK_WERROR}>:-Werror>)
if(TICKMARK_SANITIZE)
    add_compile_options(-fsanitize=${TICKMARK_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${TICKMARK_SANITIZE})
endif()

# Every C file in the named folders of src/.
function(room_sources result)
    list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.c")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${ARGN})
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

include(cmake/library.cmake)
if(TICKMARK_COMMAND)
    include(cmake/command.cmake)
    add_subdirectory(web)
    target_link_libraries(tickmark_offline PRIVATE tickmark_page_assets)
    include(cmake/adapters.cmake)
    include(cmake/lua.cmake)
    include(cmake/examples.cmake)
endif()
if(TICKMARK_TIDY)
    include(cmake/tidy.cmake)
endif()
if(TICKMARK_TESTS)
    enable_testing()
    add_subdirectory(tests/unit)
    add_subdirectory(tests/fuzz)
endif()

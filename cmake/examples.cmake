# The examples, which are built and not installed.
function(add_example name)
    add_executable(${name} ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endfunction()

add_example(first examples/first.c)
target_link_libraries(first PRIVATE tickmark::tickmark)

file(GLOB lazy_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/lazy/*.c)
add_example(lazy ${lazy_sources})
target_link_libraries(lazy PRIVATE tickmark::tickmark)

# The same runtime with tickmark compiled out, which needs the headers and no library.
add_example(lazy-level0 ${lazy_sources})
target_compile_definitions(lazy-level0 PRIVATE TMK_LEVEL=0)
target_include_directories(lazy-level0 PRIVATE include)

# Levels can be mixed: here the collector records, and the machine's hot loop has no site at all.
add_library(lazy_machine_level0 OBJECT examples/lazy/machine.c)
target_compile_definitions(lazy_machine_level0 PRIVATE TMK_LEVEL=0)
target_include_directories(lazy_machine_level0 PRIVATE include)
list(FILTER lazy_sources EXCLUDE REGEX "/machine\\.c$")
add_example(lazy-mixed ${lazy_sources})
target_link_libraries(lazy-mixed PRIVATE lazy_machine_level0 tickmark::tickmark)

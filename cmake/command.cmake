# The tickmark command. All of it but main is in libraries, for unit tests and fuzzers to link.
find_package(PkgConfig REQUIRED)
pkg_check_modules(offline_libraries REQUIRED IMPORTED_TARGET glib-2.0 json-c libdw libelf libdeflate
                  zlib liblzma libzstd sqlite3 ncursesw)
find_library(demangler iberty REQUIRED)

room_sources(offline_sources base format model read analyse present)
add_library(tickmark_offline STATIC ${offline_sources})
target_include_directories(tickmark_offline PUBLIC src)
target_link_libraries(tickmark_offline PUBLIC PkgConfig::offline_libraries ${demangler} m)

room_sources(command_sources cli)
list(FILTER command_sources EXCLUDE REGEX "/main\\.c$")
add_library(tickmark_commands STATIC ${command_sources})
target_link_libraries(tickmark_commands PUBLIC tickmark_offline)
target_compile_definitions(tickmark_commands PUBLIC TICKMARK_VERSION="${PROJECT_VERSION}")

add_executable(tickmark src/cli/main.c)
target_link_libraries(tickmark PRIVATE tickmark_commands)
install(TARGETS tickmark)

# The Lua adapter, and the same as a library for programs that embed Lua. Neither links Lua itself.
find_path(lua_headers lauxlib.h PATH_SUFFIXES lua5.4 lua-5.4 lua54 REQUIRED)

add_adapter(lua ${private_library})
target_include_directories(tickmark-lua SYSTEM PRIVATE ${lua_headers})
target_compile_definitions(tickmark-lua PRIVATE PRELOADED)
target_link_options(tickmark-lua PRIVATE LINKER:--exclude-libs,ALL)

room_sources(lua_sources hosts/lua)
list(FILTER lua_sources EXCLUDE REGEX "/interpreter\\.c$")
add_library(tickmark_lua STATIC ${lua_sources})
target_include_directories(tickmark_lua PRIVATE include)
target_include_directories(tickmark_lua SYSTEM PRIVATE ${lua_headers})
set_target_properties(tickmark_lua PROPERTIES
    OUTPUT_NAME tickmark-lua EXPORT_NAME lua POSITION_INDEPENDENT_CODE ON)
add_library(tickmark::lua ALIAS tickmark_lua)

configure_file(cmake/tickmark-lua.pc.in tickmark-lua.pc @ONLY)
install(TARGETS tickmark_lua EXPORT tickmark-targets)
install(FILES ${PROJECT_BINARY_DIR}/tickmark-lua.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# libtickmark, shared and static, with its pkg-config file and CMake package.
include(CMakePackageConfigHelpers)

room_sources(library_sources record format)
add_library(tickmark_shared SHARED ${library_sources})
add_library(tickmark_static STATIC ${library_sources})

foreach(form shared static)
    target_include_directories(tickmark_${form} PRIVATE src PUBLIC
        $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
        $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    target_compile_definitions(tickmark_${form} PRIVATE TMK_BUILDING_)
    target_link_libraries(tickmark_${form} PUBLIC Threads::Threads)
    set_target_properties(tickmark_${form} PROPERTIES OUTPUT_NAME tickmark POSITION_INDEPENDENT_CODE ON)
endforeach()

target_compile_definitions(tickmark_static PRIVATE TMK_BUILDING_STATIC_)
set_target_properties(tickmark_static PROPERTIES EXPORT_NAME static)
set_target_properties(tickmark_shared PROPERTIES EXPORT_NAME tickmark
                      VERSION ${PROJECT_VERSION} SOVERSION 0) # no release may break a program
# Lazy binding would run the dynamic linker, with its large frames, inside a signal handler.
target_link_options(tickmark_shared PRIVATE LINKER:-z,now LINKER:-Bsymbolic-functions)
add_library(tickmark::tickmark ALIAS tickmark_shared)
add_library(tickmark::static ALIAS tickmark_static)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/tickmark)
file(RELATIVE_PATH includes_from_library ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/tickmark.pc.in tickmark.pc @ONLY)
write_basic_package_version_file(tickmark-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS tickmark_shared tickmark_static EXPORT tickmark-targets)
install(DIRECTORY include/ TYPE INCLUDE)
install(EXPORT tickmark-targets NAMESPACE tickmark:: DESTINATION ${package_directory})
install(FILES cmake/tickmark-config.cmake ${PROJECT_BINARY_DIR}/tickmark-config-version.cmake
        DESTINATION ${package_directory})
install(FILES ${PROJECT_BINARY_DIR}/tickmark.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

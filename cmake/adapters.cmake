# The adapters: libraries that `tickmark run` preloads into unmodified programs.
find_path(boehm_headers gc/gc.h REQUIRED)

set(adapter_directory ${CMAKE_INSTALL_LIBDIR}/tickmark)
file(RELATIVE_PATH adapters_from_command ${CMAKE_INSTALL_FULL_BINDIR}
     ${CMAKE_INSTALL_FULL_LIBDIR}/tickmark)
target_compile_definitions(tickmark_commands PRIVATE ADAPTERS_FROM_COMMAND="${adapters_from_command}")

# A sanitizer's runtime cannot join a program that was built without it, so in such a build the
# adapters go without, and carry a plain copy of the library.
if(TICKMARK_SANITIZE)
    set(shared_library tickmark_unsanitized)
    set(private_library tickmark_unsanitized)
    add_library(tickmark_unsanitized STATIC ${library_sources})
    target_include_directories(tickmark_unsanitized PRIVATE src PUBLIC include)
    target_compile_definitions(tickmark_unsanitized PRIVATE TMK_BUILDING_ TMK_BUILDING_STATIC_)
    target_compile_options(tickmark_unsanitized PUBLIC -fno-sanitize=all)
    target_link_options(tickmark_unsanitized PUBLIC -fno-sanitize=all)
    target_link_libraries(tickmark_unsanitized PUBLIC Threads::Threads)
    set_target_properties(tickmark_unsanitized PROPERTIES POSITION_INDEPENDENT_CODE ON)
else()
    set(shared_library tickmark::tickmark)
    set(private_library tickmark::static)
endif()

# Builds src/hosts/NAME/, with any further folders of src/, as libtickmark-NAME.so.
function(add_adapter name library)
    room_sources(sources hosts/${name} ${ARGN})
    add_library(tickmark-${name} MODULE ${sources})
    target_link_libraries(tickmark-${name} PRIVATE ${library} ${CMAKE_DL_LIBS})
    # Lazy binding could wait for the dynamic linker's lock while a stopped thread holds it.
    target_link_options(tickmark-${name} PRIVATE LINKER:-z,now LINKER:-z,defs)
    set_target_properties(tickmark-${name} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${adapter_directory}
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN/..)
    add_dependencies(tickmark tickmark-${name})
    install(TARGETS tickmark-${name} DESTINATION ${adapter_directory})
endfunction()

add_adapter(boehm ${private_library} hosts/runtimes)
add_adapter(boehm_heap ${private_library} hosts/boehm hosts/guile hosts/unwind)
foreach(adapter tickmark-boehm tickmark-boehm_heap)
    target_include_directories(${adapter} SYSTEM PRIVATE ${boehm_headers})
    target_link_options(${adapter} PRIVATE LINKER:--exclude-libs,ALL)
endforeach()

# With a copy of the library to itself, it leaves a program's own recording as it is.
add_adapter(malloc ${private_library} hosts/unwind)
target_link_libraries(tickmark-malloc PRIVATE m)
target_link_options(tickmark-malloc PRIVATE LINKER:-z,initfirst LINKER:--exclude-libs,ALL)

# clang-tidy as a step of the build, so that it runs in parallel, and only on what has changed.
find_program(clang_tidy clang-tidy REQUIRED)

get_directory_property(targets BUILDSYSTEM_TARGETS)
# These compile the same files as others.
list(REMOVE_ITEM targets tickmark_static tickmark_lua tickmark_unsanitized lazy-level0 lazy-mixed lazy_machine_level0)
foreach(target ${targets})
    set_target_properties(${target} PROPERTIES C_CLANG_TIDY "${clang_tidy};--quiet")
    get_target_property(sources ${target} SOURCES)
    set_source_files_properties(${sources} PROPERTIES OBJECT_DEPENDS ${PROJECT_SOURCE_DIR}/.clang-tidy)
endforeach()

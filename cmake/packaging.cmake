# What is installed beside the command: manual, completion, and the Debian package of it all.
if(NOT CMAKE_CROSSCOMPILING AND NOT TICKMARK_SANITIZE)
    set(manual ${PROJECT_BINARY_DIR}/man1)
    add_custom_command(OUTPUT ${manual}/tickmark.1
        COMMAND ${PROJECT_SOURCE_DIR}/packaging/manual-pages $<TARGET_FILE:tickmark> ${manual}
        DEPENDS tickmark packaging/manual-pages packaging/manual-page.awk packaging/manual-end.roff
        VERBATIM)
    add_custom_target(manual_pages ALL DEPENDS ${manual}/tickmark.1)
    install(DIRECTORY ${manual} TYPE MAN)
endif()

install(FILES packaging/tickmark.bash RENAME tickmark
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
# Debian's zsh searches one of these under /usr/local, and the other under /usr.
foreach(folder site-functions vendor-completions)
    install(FILES packaging/_tickmark DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/${folder})
endforeach()
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples TYPE DOC PATTERN .clang-tidy EXCLUDE)
install(FILES README.md LICENSE TYPE DOC)
install(FILES LICENSE RENAME copyright TYPE DOC)

if(top_level)
    set(CPACK_GENERATOR DEB)
    set(CPACK_PACKAGE_CONTACT "The tickmark authors")
    set(CPACK_PACKAGE_DESCRIPTION "The command, its adapters, and libtickmark with its headers.")
    set(CPACK_STRIP_FILES ON)
    set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
    set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
    # CPack's own shlibs would warn of each adapter, since those have no soname.
    set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/shlibs)
    file(GENERATE OUTPUT shlibs CONTENT
         "libtickmark $<TARGET_PROPERTY:tickmark_shared,SOVERSION> tickmark (>= ${PROJECT_VERSION})\n")
    set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
    set(CPACK_DEBIAN_PACKAGE_SECTION devel)
    include(CPack)
endif()

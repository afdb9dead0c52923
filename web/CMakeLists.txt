# The page's files and uPlot's, as a library of strings.
set(TICKMARK_UPLOT "" CACHE PATH "A folder that holds the uPlot package, so that npm need not fetch it")

set(uplot "${TICKMARK_UPLOT}")
if(NOT uplot)
    set(uplot "${CMAKE_CURRENT_BINARY_DIR}/node_modules/uplot")
endif()
set(uplot_files "${uplot}/LICENSE" "${uplot}/dist/uPlot.esm.js" "${uplot}/dist/uPlot.min.css")
if(NOT TICKMARK_UPLOT)
    find_program(npm npm REQUIRED)
    set(manifest "${CMAKE_CURRENT_SOURCE_DIR}/package.json" "${CMAKE_CURRENT_SOURCE_DIR}/package-lock.json")
    add_custom_command(OUTPUT ${uplot_files} DEPENDS ${manifest}
        COMMAND ${CMAKE_COMMAND} -E copy ${manifest} .
        COMMAND ${npm} ci --omit=dev --ignore-scripts --no-audit --no-fund --prefer-offline --loglevel=error
        COMMENT "Fetching uPlot" VERBATIM)
endif()

file(GLOB own_files CONFIGURE_DEPENDS src/*.js src/*.css src/*.html)
set(files ${uplot_files} ${own_files})
add_custom_command(OUTPUT assets.c DEPENDS embed.cmake ${files}
    COMMAND ${CMAKE_COMMAND} "-Dfiles=${files}" -Doutput=assets.c -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
    COMMENT "Embedding the page" VERBATIM)
add_library(tickmark_page_assets STATIC assets.c)
target_include_directories(tickmark_page_assets PRIVATE ../src)
target_compile_options(tickmark_page_assets PRIVATE -Wno-overlength-strings)

# The page's files become one string in the library, so that an executable needs nothing beside it.
set(styles trace/trace.css game/game.css page.css)
set(scripts shared.js trace/model.js trace/lost_updates.js trace/timeline.js trace/picture.js
            trace/words.js trace/pane.js trace/stepper.js game/play.js game/narration.js game/board.js
            game/run_game.js page.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.html ${styles} ${scripts})
foreach(kind style script)
  set(${kind} "")
  foreach(name IN LISTS ${kind}s)
    file(READ ${name} text)
    string(APPEND ${kind} "${text}")
  endforeach()
endforeach()
file(READ page.html page)
string(CONFIGURE "${page}" page @ONLY)
file(CONFIGURE OUTPUT blank_page.cpp @ONLY CONTENT [[
#include "report/html/page.hpp"
const std::string_view atomlab::html::blank_page = R"atomlab(@page@)atomlab";
]])

# The page and the simulator's JSON share one compile of the JSON library, which a program with only
# the simulator in it does not need.
add_library(atomlab_documents STATIC page.cpp ${CMAKE_CURRENT_BINARY_DIR}/blank_page.cpp
            ../json.cpp ../graph_json.cpp)
target_link_libraries(atomlab_documents PUBLIC atomlab_sim_report nlohmann_json::nlohmann_json)
target_compile_options(atomlab_documents PRIVATE ${ATOMLAB_QUICK_TO_COMPILE})

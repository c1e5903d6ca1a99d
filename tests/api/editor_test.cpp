#include <heddle/random.h>

#include "../../engine/src/overlay/editor/syntax.h"
#include "../../engine/src/overlay/editor/text_buffer.h"
#include "support/checks.h"

namespace heddle::overlay {
namespace {

using Move = TextBuffer::Move;

TEST(TextBuffer, TypesIndentsAndUndoesByWords) {
    TextBuffer buffer("  if {");
    buffer.move(Move::text_end, false);
    buffer.new_line();
    for (const char* letter : {"a", "b", " ", "c", "d"}) buffer.type(letter);
    EXPECT_EQ(buffer.text(), "  if {\n      ab cd");
    buffer.undo();
    EXPECT_EQ(buffer.text(), "  if {\n      ab ");
    buffer.move(Move::text_start, true);
    buffer.indent(false);
    EXPECT_EQ(buffer.text(), "if {\n  ab ");
}

TEST(TextBuffer, MovesByCharactersAndKeepsItsColumn) {
    TextBuffer buffer("\téx\n\n123456789");
    buffer.move(Move::line_end, false);
    buffer.move_lines(1, false);
    buffer.move_lines(1, false);
    EXPECT_EQ(buffer.text().substr(buffer.cursor()), "789");
    buffer.place(3);
    buffer.erase(Move::left);
    EXPECT_EQ(buffer.text(), "\tx\n\n123456789");
}

TEST(TextBuffer, AnyEditingCanBeUndoneAndRedone) {
    const std::string original = "a é\n\tbc {\n\n\x80";
    TextBuffer buffer(original);
    Random random(1);
    for (int i = 0; i < 1500; ++i) {
        const unsigned choice = random.bits() % 9;
        const auto move = static_cast<Move>(random.bits() % 8);
        if (choice < 2) buffer.move(move, choice == 0);
        if (choice == 2) buffer.type(i % 3 == 0 ? "/*é\"\n" : "q");
        if (choice == 3) buffer.erase(move);
        if (choice == 4) buffer.indent(i % 2 == 0);
        if (choice == 5) buffer.new_line();
        if (choice == 6) buffer.move_lines(i % 5 - 2, true);
        if (choice == 8) buffer.toggle_comment();
        if (choice == 7) buffer.undo();
        ASSERT_EQ(color_syntax(buffer.text()).size(), buffer.text().size());
    }
    buffer.type("end");
    const std::string last = buffer.text();
    for (int i = 0; i < 1501; ++i) buffer.undo();
    EXPECT_EQ(buffer.text(), original);
    for (int i = 0; i < 1501; ++i) buffer.redo();
    EXPECT_EQ(buffer.text(), last);
}

TEST(TextBuffer, CommentsLinesTogetherAndBack) {
    const std::string original = "  a\n\n    // b\nc";
    TextBuffer buffer(original);
    buffer.select(3, original.size() - 1);
    buffer.toggle_comment();
    EXPECT_EQ(buffer.text(), "  // a\n\n  //   // b\nc");
    buffer.toggle_comment();
    EXPECT_EQ(buffer.text(), original);
    buffer.place(original.size());
    buffer.toggle_comment();
    buffer.type("!");
    EXPECT_TRUE(buffer.text().ends_with("\n// c!"));
}

TEST(Syntax, MatchesBracketsOutsideCommentsAndStrings) {
    const std::string_view text = "f(a[0], \")\" /* ( */, (b)) }";
    const auto match = [&](std::size_t cursor) { return match_bracket(text, color_syntax(text), cursor); };
    EXPECT_EQ(match(1), Match(1, 24));
    EXPECT_EQ(match(25), Match(24, 1));
    EXPECT_EQ(match(3), Match(3, 5));
    for (const std::size_t none : {0, 9, 15, 26, 27}) EXPECT_FALSE(match(none)) << none;
}

TEST(Syntax, FindsByCaseOnlyWithACapital) {
    using Matches = std::vector<Match>;
    EXPECT_EQ(find_all("n N nn_n n", "n", true), (Matches{{0, 1}, {2, 3}, {9, 10}}));
    EXPECT_EQ(find_all("n N nn", "N", false), (Matches{{2, 3}}));
    EXPECT_EQ(find_all("aaa", "aa", false), (Matches{{0, 2}}));
    EXPECT_TRUE(find_all("a", "", false).empty());
}

TEST(Syntax, TellsTheKindsApart) {
    const std::vector<Ink> inks = color_syntax("for float4 x 1.5f \"a//\" __shared__ // if");
    EXPECT_EQ((std::vector{inks[0], inks[9], inks[11], inks[16], inks[21], inks[25], inks[39]}),
              (std::vector{Ink::keyword, Ink::type, Ink::plain, Ink::number, Ink::text, Ink::cuda, Ink::comment}));
}

}  // namespace
}  // namespace heddle::overlay

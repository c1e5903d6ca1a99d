#include <algorithm>
#include <bit>
#include <cstring>
#include <string>
#include <vector>

#include "compute/ptx/names.h"
#include "compute/ptx/reader.h"
#include "support/checks.h"
#include "support/ptx_texts.h"

namespace heddle::ptx {
namespace {

using Views = std::vector<std::string_view>;

class PtxReader : public testing::Test {
protected:
    const Statement& first(std::string_view opcode) const {
        return *std::ranges::find(kernel.body, opcode, &Statement::opcode);
    }

    const Program program = read(support::varied_ptx);
    const Function& kernel = *program.find_function("k");
};

TEST_F(PtxReader, ReadsVariablesWithTheirBytesAndAddresses) {
    ASSERT_EQ(program.variables.size(), 5);
    EXPECT_EQ(program.architecture, 90);
    EXPECT_EQ(program.variables[0].size_bytes, 9);
    const Variable& weights = program.variables[1];
    EXPECT_EQ(weights.space, Space::constant);
    EXPECT_EQ(weights.alignment_bytes, 4);
    std::vector<float> values(4);
    ASSERT_EQ(weights.initial.size(), 16);
    std::memcpy(values.data(), weights.initial.data(), 16);
    EXPECT_EQ(values, (std::vector{1.5F, 0.F, 2.F, -0.25F}));

    const std::vector<Relocation>& pointers = program.variables[2].relocations;
    ASSERT_EQ(pointers.size(), 2);
    EXPECT_TRUE(pointers[0].is_generic && pointers[0].symbol == "weights" && pointers[0].addend == 4);
    EXPECT_TRUE(!pointers[1].is_generic && pointers[1].symbol == "twice" && pointers[1].offset_bytes == 8);
    const Relocation& byte = program.variables[3].relocations.at(1);
    EXPECT_TRUE(byte.offset_bytes == 1 && byte.size_bytes == 1 && byte.shift_bits == 8 && byte.addend == 1);
    EXPECT_TRUE(program.variables[4].is_extern && program.variables[4].size_bytes == 0);
}

TEST_F(PtxReader, KeepsTheTextOfEachPart) {
    EXPECT_EQ(kernel.parameters_text, "(.param .u64 .ptr .align 16 out, .param .align 8 .b8 pair[16])");
    EXPECT_EQ(kernel.parameters[0].alignment_bytes, 8);
    EXPECT_EQ(kernel.directives.at(0).text, ".maxntid 64, 1, 1");
    EXPECT_TRUE(kernel.body_text.starts_with("{\n    .local") && kernel.body_text.ends_with("ret;\n}"));
    EXPECT_TRUE(program.find_function("twice")->is_defined());
    EXPECT_EQ(program.find_function("vprintf")->results_text, "(.param .b32 r)");
    EXPECT_EQ(first("bra").text, "@p bra again;");
    EXPECT_EQ(first("items").kind, Statement::Kind::mark);
    EXPECT_EQ((&first("items"))[-1].text, "mov.u32 %r1, %tid.x;");
    EXPECT_EQ(first("st").operands[0].text, "[%d2+8]");
    EXPECT_EQ(first("st").operands[1].text, "{%r1, %r3}");
}

TEST_F(PtxReader, ReadsModifiersAndOperands) {
    EXPECT_EQ(first("atom").modifiers, (Views{"shared::cta", "cas", "b32"}));
    EXPECT_EQ(space_of(first("atom")), Space::shared);
    EXPECT_EQ(first("setp").operands[0].parts.at(1).name, "%p1");
    EXPECT_TRUE(first("setp").operands[3].is_negated);
    EXPECT_EQ((&first("st"))[1].operands[1].value, 7);
    EXPECT_EQ(first("shfl").operands[4].value, -1);
    EXPECT_EQ(std::bit_cast<double>(first("fma").operands[3].value), 0.25);
    EXPECT_EQ(first("tex").operands[1].parts.at(0).parts.size(), 2);
    EXPECT_EQ(first("call").operands.size(), 4);
    EXPECT_EQ(first("branchtargets").operands.at(1).name, "odd");
}

TEST_F(PtxReader, FollowsInliningToTheKernelsOwnLine) {
    std::vector<std::string> chain;
    for (std::uint32_t at = first("add").location; at != 0; at = program.locations[at].inlined_at)
        chain.push_back(std::string(program.file_of(program.locations[at])) + ":" +
                        std::to_string(program.locations[at].line));
    EXPECT_EQ(chain, (std::vector<std::string>{"caf\303\251.h:30", "caf\303\251.h:20", "/a b/k.cu:10"}));
    EXPECT_EQ(first("add").ptx_line, 32);
}

TEST_F(PtxReader, LooksNamesUpInTheirOwnBraces) {
    const Names names(kernel);
    const std::uint32_t one = first("add").scope, other = first("shfl").scope;
    EXPECT_NE(names.find("p", one).variable, names.find("p", other).variable);
    EXPECT_LT(names.find_label("again", one), names.find_label("again", other));
    EXPECT_FALSE(names.find_label("again", 0));
    EXPECT_EQ(names.find("p", 0).variable, nullptr);
    EXPECT_EQ(names.find("%r8", one).number, 8);
    EXPECT_EQ(names.find("%r9", one).variable, nullptr);
}

TEST(PtxText, MayHoldWhatTheReaderHasNeverSeen) {
    const std::string text = support::ptx_kernel(".novel 1, a\nfrob.L3::x.b7 {a, b}, [c+-4];", ".future 3\n") + '\0';
    const Program program = read(text);
    EXPECT_EQ(program.directives.back().text, ".future 3");
    EXPECT_EQ(program.functions.at(0).body.back().operands.at(1).value, -4);
}

TEST(PtxText, IsRefusedWithItsLineIfMalformed) {
    EXPECT_REFUSED(read(""), "line 1: expected .version");
    for (const std::string& body : std::vector<std::string>{
             "add.s32 %r1 %r2;", "mov.u32 %r1, 99999999999999999999;", "mov.f32 %r1, 0f3F80;", "ld.u32 %r1, [%d1;",
             "mov.u32 %r1, 1/0;", "/* open", ".pragma \"open;", ".reg %r;", ".local .align 3 .b8 a[4];", ".loc 1 x",
             ".local .b8 a[4294967296][4294967296];", ".local .b8 a[1] = {1, 2};", std::string(100000, '{'),
             "mov.u32 %r1, " + std::string(100000, '('), "mov.u32 %r1, " + std::string(100000, '-')})
        EXPECT_REFUSED(read(support::ptx_kernel(body)), "line 5: ") << body.substr(0, 50);
    EXPECT_REFUSED(read(support::ptx_kernel("{")), "found the end");
}

}  // namespace
}  // namespace heddle::ptx

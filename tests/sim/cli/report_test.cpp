// Each test opens a page in headless Chromium, and reads it through report_reader.js.

#include <algorithm>
#include <string>

#include "sim/cli/browser.hpp"
#include "sim/cli/command_line.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::json;
using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr int kDesktop = 1200;
constexpr int kPhone = 390;

std::string textOf(const Json& json) { return json.get<std::string>(); }

class ReportPage : public CommandLine {
 protected:
  void SetUp() override {
    if (!isInstalled("chromium")) GTEST_SKIP() << "chromium is not installed";
    static const ScratchDirectory home;
    static Browser shared(home.path(),
                          shell("cat '" TILESIM_SOURCE "/tests/sim/cli/report_reader.js'").out);
    browser = &shared;
  }

  /// What the body of a function returns on r.html. The page must have no faults before or after.
  Json askAt(int width, const std::string& body) {
    browser->call("Emulation.setDeviceMetricsOverride",
                  {{"width", width}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", false}});
    browser->open(directory / "r.html");
    EXPECT_EQ(browser->evaluate("return see.faults()"), Json::array()) << width << " px wide";
    Json answer = browser->evaluate(body);
    EXPECT_EQ(browser->evaluate("return see.faults()"), Json::array()) << width << " px wide";
    return answer;
  }

  /// A phone must show the same.
  Json ask(const std::string& body) {
    Json answer = askAt(kDesktop, body);
    browser->open(directory.write("other.html", "Another page"));
    EXPECT_EQ(askAt(kPhone, body), answer);
    return answer;
  }

  /// The command's first verdict.
  std::string verdictOn(const std::string& command) {
    tilesim(command + " --report r.html");
    return askAt(kPhone, "return see.texts('.verdict')[0]");
  }

  Browser* browser = nullptr;
};

// In e4m3fn, an ulp is 1/8 from 1 to 2. So these are exact, and 1/4 and 3/4 of the way out.
std::string quantiseQuarters(const std::string& mode) {
  std::string values;
  for (int i = 0; i < 400; ++i) values += "1,1.03125,-1.03125,1.09375,-1.09375,";
  values.pop_back();
  return "run quantise --format e4m3fn --tiles 4 --values " + values + " --round " + mode;
}

// For each chart of errors, the bars that are not empty, and the marks of the ideal.
constexpr const char* kErrorCharts = R"(
  const read = (title) => see.series(title).map((points) =>
    points.map(([x, y]) => [x, Math.round(y)]).filter(([, y]) => y > 0));
  return {verdict: see.texts(".verdict")[0], signed: read("Errors"), caption: see.text("Errors"),
          magnitude: read("Errors of magnitude"), bias: see.series("Bias")[0]};)";

TEST_F(ReportPage, HoldsStochasticRoundingAgainstTheIdealForItsInputs) {
  outputOf(quantiseQuarters("sr") + " --report r.html");
  const Json page = ask(kErrorCharts);
  EXPECT_THAT(textOf(page["verdict"]), StartsWith("No bias found"));
  EXPECT_THAT(textOf(page["caption"]), HasSubstr("not drawn: 400 (20.0%)"));
  const Json ideal = Json::parse("[[-0.75, 200], [-0.25, 600], [0.25, 600], [0.75, 200]]");
  for (const char* chart : {"signed", "magnitude"}) {
    EXPECT_EQ(page[chart][1], ideal);
    ASSERT_EQ(page[chart][0].size(), 4);
    for (std::size_t i = 0; i < 4; ++i) {
      EXPECT_EQ(page[chart][0][i][0], ideal[i][0]);
      EXPECT_NEAR(page[chart][0][i][1], ideal[i][1], 50);
    }
  }
}

TEST_F(ReportPage, ShowsABiasThatTheSignsHide) {
  outputOf(quantiseQuarters("rz") + " --report r.html");
  const Json page = ask(kErrorCharts);
  // The errors' variance is 1/4, so three standard errors are 1.5 / sqrt(1999).
  EXPECT_THAT(textOf(page["verdict"]),
              AllOf(StartsWith("Biased towards zero\n"), HasSubstr("-0.400 \u00b1 0.034 ulp")));
  EXPECT_EQ(page["bias"], Json::parse(R"([[0, "mean error"], [-0.4, "magnitude bias"]])"));
  EXPECT_EQ(page["magnitude"], Json::parse("[[[-0.75, 800], [-0.25, 800]],"
                                           " [[-0.25, 800], [0.25, 800]]]"));
  EXPECT_EQ(askAt(kDesktop, "return see.rows('Outcomes')[1]"),
            Json({"1.03125", "1", "0x38", "1.125", "0x39", "0", "1", "0x38", "400"}));
}

TEST_F(ReportPage, ClaimsNoMoreThanWasMeasured) {
  const std::string job = "run quantise --tiles 2 --format e4m3fn --round sr ";
  // None of these is likely to go up, so their errors are all the same.
  EXPECT_THAT(verdictOn(job + "--values 1.000001 --shape 99"), StartsWith("No bias found"));
  EXPECT_THAT(verdictOn(job + "--values 1.1 --shape 9"), StartsWith("Too few elements"));
  EXPECT_THAT(verdictOn(job + "--values 1 --shape 99"), StartsWith("Every result is exact"));
  EXPECT_THAT(verdictOn(job + "--values 1e9,nan"),
              AllOf(StartsWith("No error could be measured"), HasSubstr("1 element overflowed")));
}

TEST_F(ReportPage, ASampleOfErrorsIsNotFooledByAPattern) {
  // Every second element is exact, and about every second one is sampled.
  outputOf("run add --values x=0 --values y=1,1.03125 --tiles 1 --out pair.npy --shape 2");
  std::string npy = directory.read("pair.npy");
  const std::string pair = npy.substr(npy.size() - 8);
  npy.replace(npy.find("(2,), }"), 12, "(400000,), }");
  for (int i = 1; i < 200'000; ++i) npy += pair;
  directory.write("x.npy", npy);
  outputOf("run quantise --in x.npy --format e4m3fn --tiles 16 --report r.html");
  EXPECT_THAT(textOf(askAt(kDesktop, "return see.text('Errors')")),
              testing::ContainsRegex("A sample of 200,000 results.*: [0-9,]+ \\((49|50)\\.[0-9]%"));
}

TEST_F(ReportPage, LabelsErrorsWithTheirReplicas) {
  // In float16, an ulp is 2 from 2048 up.
  outputOf("run add --shape 2,2 --values x=0 --values y=2048.5,2048.5,2049.5,2049.5 --out two.npy");
  outputOf("run cast --in-per-replica two.npy --replicas 2 --to float16 --tiles 1 --report r.html");
  const Json page = ask(R"(
    return {titles: see.texts("h2"), bars: see.series("Errors, over both replicas")[0].filter(([, y]) => y),
            means: see.all("#result-0 tr").slice(1).map((row) => row.cells[2].innerText)};)");
  EXPECT_EQ(page["means"], Json({"-0.25", "+0.25"}));
  EXPECT_EQ(page["bars"], Json::parse("[[-0.25, 2], [0.25, 2]]"));
  EXPECT_THAT(page["titles"], testing::Contains("Steps, on replica 0"));
}

TEST_F(ReportPage, ReplicasThatRepeatEachOtherDoNotNarrowTheMargin) {
  outputOf("run uniform --shape 2,20 --min 1 --max 2 --tiles 1 --out x.npy");
  outputOf("run add --in x=x.npy --values y=0 --replicas 2 --tiles 1 --out exact.npy");
  const std::string job = "run cast --in x.npy --to float16 --tiles 1";
  const std::string alone = verdictOn(job);
  const std::string means = alone.substr(alone.find("the mean error"));
  EXPECT_THAT(verdictOn(job + " --replicas 2"), HasSubstr(means));
  EXPECT_THAT(verdictOn(job + " --replicas 2 --exact exact.npy"), HasSubstr(means));
}

TEST_F(ReportPage, TheIdealOfARandomOperationFollowsItsType) {
  // Halves are 1/2 apart here, so the first and last have half the chance of the rest.
  outputOf("run uniform --type half --min 1000 --max 1002 --shape 8000 --tiles 4 --report r.html");
  EXPECT_EQ(ask("return see.series('Values of out')[1].map(([x, y]) => [Math.round(x), y])"),
            Json::parse(R"([[1000, "1000"], [2000, "1000.5"], [2000, "1001"], [2000, "1001.5"],
                            [1000, "1002"]])"));

  // The chip's Gaussian comes in steps, and here some of them are ties between two halves.
  outputOf("run normal --type half --mean 1000 --stddev 3 --shape 40000 --tiles 4 --report r.html");
  const Json page = askAt(kPhone, R"(
    const [bars, marks] = see.series("Values of out");
    const heights = new Map(bars);
    return {total: sum([...heights.values()]),
            worst: most(marks.map(([x, y]) => Math.abs(heights.get(x) - y) / Math.sqrt(y + 1)))};)");
  EXPECT_NEAR(page["total"], 40000, 0.1);
  EXPECT_LT(page["worst"], 4.5);
}

TEST_F(ReportPage, PutsTheVerdictFirstAndShowsTheBufferThatWasWritten) {
  const std::string tutorial = "exec '" TILESIM_SOURCE "/examples/tutorial/'";
  const std::string job =
      " --buffer 'w=float16[5]:1' --buffer 'delta=float16[5]:0.5' --state ptr:delta,span:w "
      "--expect w=want.npy --check";
  outputOf("run fill --type half --value 1.5 --shape 5 --tiles 1 --out want.npy");
  EXPECT_EQ(tilesim(tutorial + "first.S" + job + " --report r.html").status, 1);
  const Json page = ask(R"(
    const first = see.all(".verdict")[0];
    return {verdict: first.innerText, isInView: first.getBoundingClientRect().bottom < 400,
            bars: see.series("Values of w")[0], charts: see.texts(".cards h2"),
            settings: see.texts("#settings div")};)");
  EXPECT_THAT(textOf(page["verdict"]), AllOf(StartsWith("Mismatch"), HasSubstr("element 4 is 1")));
  EXPECT_EQ(page["isInView"], true);
  EXPECT_EQ(page["charts"], Json({"Values of w"}));
  EXPECT_EQ(page["bars"], Json::parse(R"([[1, "1"], [4, "1.5"]])"));
  EXPECT_THAT(page["settings"], testing::IsSupersetOf({"buffer delta float16 [5], all 0.5",
                                                       "expected w want.npy", "seed 0"}));

  EXPECT_THAT(verdictOn(tutorial + "greedy.S" + job),
              AllOf(StartsWith("1 finding"), HasSubstr("stray store")));
  EXPECT_EQ(verdictOn(tutorial + "fixed.S" + job), "Matches the expected values, bit for bit");
  EXPECT_THAT(textOf(browser->evaluate("return see.text('Values of w')")),
              HasSubstr("Every one is 1.5. The run left delta unchanged."));
}

TEST_F(ReportPage, DrawsHowTheErrorOfASumGrows) {
  const Json growth = summaryOf(
      "run accumulate --series harmonic --shape 8,1000 --format e5m2 --tiles 4 --round sr "
      "--report r.html")["rounding"]["growth"];
  const Json lines =
      ask("return see.series('Growth of the error').map((line) => line.map("
          "(point) => point.map((number) => Number(number.toFixed(5)))))");
  ASSERT_EQ(lines[0].size(), growth.size());
  for (std::size_t i = 0; i < growth.size(); ++i) {
    EXPECT_EQ(lines[0][i][0], growth[i]["terms"]);
    EXPECT_NEAR(lines[0][i][1], growth[i]["mean_error"], 1e-5);
    EXPECT_NEAR(lines[1][i][1], growth[i]["mean_error_interval"][0], 1e-5);
    EXPECT_NEAR(lines[2][i][1], growth[i]["mean_error_interval"][1], 1e-5);
    EXPECT_NEAR(lines[3][i][1], growth[i]["rms_error"], 1e-5);
  }
  EXPECT_THAT(verdictOn("run accumulate --series harmonic --shape 2,1000 --format e5m2 --tiles 2"),
              StartsWith("Biased downwards"));
}

TEST_F(ReportPage, AccountsForEveryCycleOfEachStepAndOfTheMatrixUnit) {
  const Json summary = summaryOf("run matmul --shape 64,64 --type half --tiles 4 --report r.html");
  const Json step = *std::ranges::max_element(summary["steps"], {}, [](const Json& each) {
    return each["accounts"]["dual_issue"].get<int>();
  });
  const Json page = ask("const step = " + step["name"].dump() + R"(;
    const numbers = (where) => Object.fromEntries(see.rows(where).map(([name, size]) => [name, see.number(size)]));
    const whole = numbers("#causes");
    see.choose("step", `${step} (compute)`);
    return {lanes: see.texts("#lanes .legend > span").join(), whole, step: numbers("#causes"), matrix: numbers("#matrix"), share: see.rows("#matrix")[0][2],
            hasCycles: see.rows("#steps").at(-1).map(see.number).includes(data.cycles),
            end: see.written("#steps").map(see.number).includes(data.cycles)};)");
  const int tileCycles = 4 * summary["cycles"]["total"].get<int>();
  EXPECT_EQ(page["whole"]["total"], tileCycles);
  EXPECT_EQ(page["whole"]["barrier"], summary["accounts"]["barrier"]);
  EXPECT_EQ(page["step"]["total"], 4 * step["cycles"].get<int>());
  EXPECT_EQ(page["step"]["dual issue"], step["accounts"]["dual_issue"]);
  EXPECT_EQ(page["matrix"]["total"], tileCycles);
  EXPECT_NEAR(std::stod(textOf(page["share"])),
              100 * summary["matrix"]["share_of_peak"].get<double>(), 0.051);
  for (const Json& part : page["matrix"]) EXPECT_GE(part, 0);
  EXPECT_EQ(page["hasCycles"], true);
  EXPECT_EQ(page["end"], true);
  EXPECT_THAT(textOf(page["lanes"]), AllOf(HasSubstr("Matmul<"), testing::Not(HasSubstr("0x"))));
}

TEST_F(ReportPage, MapsATilesMemory) {
  directory.write("idle.S", "idle: exitz $mzero\n");
  outputOf("exec idle.S --buffer 'x=float32[25000]' --at x=0x90000 --state ptr:x --report r.html");
  const Json page = ask(R"(
    return {rows: see.rows("#memory").map((row) => [row[0], ...row.slice(-2)]),
            end: most(see.series("#memory").flat().filter(([, y]) => y === "variables").map(([x]) => Math.round(x))),
            verdict: see.texts(".verdict h2")[0]};)");
  EXPECT_THAT(page["rows"], testing::Contains(Json({"'x'", "0x90000", "100,000"})));
  EXPECT_EQ(page["rows"][0][1], "0x4c000");
  EXPECT_EQ(page["end"], 0x90000 + 100'000);
  EXPECT_EQ(page["verdict"], "No buffer changed");

  outputOf("run matmul --shape 64,64 --type half --tiles 4 --report r.html");
  const Json regions =
      askAt(kDesktop,
            "return see.rows('#memory').map((row) => [row[1], ...row.slice(2).map(see.number)])");
  for (const char* kind : {"code", "variables", "vertices", "temporaries", "stacks"}) {
    EXPECT_THAT(regions.dump(), HasSubstr(kind));
  }
  EXPECT_EQ(regions.back()[1].get<int>() + regions.back()[2].get<int>(), 0xE8000);
}

constexpr const char* kChosenTile = R"(
  return {control: see.all("#tile")[0].value, facts: see.texts("#facts")[0],
          marked: see.all(".chosen")[0].title, measure: see.all("#measure")[0].value,
          legend: see.texts("#lanes .legend > span"), memory: see.texts("#memory h3")[0],
          slices: see.all("#lanes canvas").length && see.series("#lanes").flat().length};)";

TEST_F(ReportPage, ShowsTheTileThatIsChosenEvenAfterBack) {
  outputOf("run normal --shape 40000 --report r.html");
  EXPECT_LT(directory.read("r.html").size(), 400'000);
  const Json first = ask(kChosenTile);
  EXPECT_THAT(textOf(first["facts"]), HasSubstr("It is the slowest tile"));
  EXPECT_EQ(first["slices"], 3 * 6);  // Seeding, drawing and restoring.
  EXPECT_THAT(first["legend"], testing::Contains("Normal<float>"));

  browser->evaluate("see.all('.tile')[1471].click()");
  EXPECT_EQ(browser->evaluate(kChosenTile)["slices"], 0);
  browser->evaluate("see.choose('tile', 77); see.choose('measure', 'memory')");
  const Json chosen = browser->evaluate(kChosenTile);
  EXPECT_EQ(chosen["control"], "77");
  EXPECT_EQ(chosen["memory"], "The memory of tile 77");
  EXPECT_THAT(textOf(chosen["marked"]), testing::MatchesRegex("tile 77: .* bytes"));
  browser->open(directory / "other.html");
  browser->goBack();
  EXPECT_EQ(browser->evaluate(kChosenTile), chosen);
}

TEST_F(ReportPage, BusyTilesStandOutMostInBothSchemes) {
  outputOf("run truncated-normal --shape 9000 --tiles 8 --report r.html");
  askAt(kDesktop, "");
  for (const char* scheme : {"dark", "light"}) {
    browser->call("Emulation.setEmulatedMedia",
                  {{"features", {{{"name", "prefers-color-scheme"}, {"value", scheme}}}}});
    const Json page = browser->evaluate(R"(
      await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      const brightness = (...layers) => {
        for (const layer of layers) {
          pen.fillStyle = getComputedStyle(layer).backgroundColor;
          pen.fillRect(0, 0, 1, 1);
        }
        return sum([...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)]) / 3;
      };
      const card = see.card("Tiles");
      const contrast = (tile) => Math.abs(brightness(card, see.all(".tile")[tile]) - brightness(card));
      return {faults: see.faults(),
              isDark: brightness(card) < 128, busy: contrast(see.all("#tile")[0].value), light: contrast(data.tileCycles.indexOf(least(data.tileCycles.filter(Boolean))))};)");
    EXPECT_EQ(page["faults"], Json::array());
    EXPECT_EQ(page["isDark"], scheme == std::string("dark"));
    EXPECT_GT(page["busy"], 3 * page["light"].get<double>());
  }
}

TEST_F(ReportPage, CopesWithNothingAndWithALongRun) {
  outputOf("run uniform --shape 0 --tiles 2 --report r.html");
  EXPECT_THAT(textOf(ask("return see.text('Values of out')")), HasSubstr("nothing to draw"));
  outputOf("run fill --shape 9 --tiles 2 --repeat 4000 --report r.html");
  EXPECT_THAT(textOf(askAt(kPhone, "return see.text('Steps')")), HasSubstr("show the first"));
}

TEST_F(ReportPage, NamesAndSourceStayTextAndWrap) {
  const std::string entry(150, 'g');
  directory.write("<i>.S", entry + ": // </script><b>bold <!-- \"data.json\" \xFF\nexitz $mzero\n");
  outputOf("run fill --shape 4 --tiles 1 --out '<u>.npy'");
  outputOf("exec '<i>.S' --buffer 'x=<u>.npy' --out 'x=<b>.npy' --report r.html");
  const Json page = ask(R"(
    return {markup: see.all("i, u, td b").length, text: document.querySelector("main").textContent,
            hasCycles: see.rows("#steps").every((row) => row.some((cell) => cell.endsWith("%")))};)");
  EXPECT_EQ(page["markup"], 0);
  EXPECT_EQ(page["hasCycles"], true);
  for (const char* text : {"</script><b>bold <!--", "<i>.S", "<b>.npy", "<u>.npy"}) {
    EXPECT_THAT(textOf(page["text"]), HasSubstr(text));
  }
  EXPECT_THAT(directory.read("r.html"), HasSubstr("Released under the MIT License"));
}

class SweepPage : public ReportPage {
 protected:
  void sweep(const std::string& arguments) { tilesim("sweep " + arguments + " --report r.html"); }
};

TEST_F(SweepPage, MarksCountsAndExplainsFailedPoints) {
  sweep("dropout --values 1 --shape 64 --tiles 1 --vary workers=1,2,2.5,3,4");
  Json page = ask(R"(
    const [line, , failed] = see.series("cycles_total");
    return {verdict: see.texts(".verdict")[0], line: line.map((point) => point && point[0]),
            pieces: see.chartIn("cycles_total").getDatasetMeta(0).dataset.segments.length,
            failed: failed.map(([x]) => x), legend: see.texts(".legend")[0]};)");
  EXPECT_THAT(textOf(page["verdict"]), AllOf(StartsWith("1 of 5 points failed"),
                                             HasSubstr("from 1 to 8"), HasSubstr("workers = 2.5")));
  EXPECT_EQ(page["line"], Json({1, 2, nullptr, 3, 4}));
  EXPECT_EQ(page["pieces"], 2);
  EXPECT_EQ(page["failed"], Json({2.5}));
  EXPECT_THAT(textOf(page["legend"]), HasSubstr("failed"));

  // With one good point nothing varies, and there is still a chart.
  sweep("quantise --values 1.3 --format e5m2 --tiles 1 --vary 'round=rn,</script><b>'");
  page = ask("return [see.series('cycles_total')[2][0][1], see.all('td b, small b').length]");
  EXPECT_EQ(page, Json({"</script><b>", 0}));

  sweep("dropout --values 1 --tiles 1 --vary workers=0,9");
  EXPECT_THAT(textOf(ask("return see.texts('header p').at(-1)")),
              StartsWith("Nothing could be measured"));
}

TEST_F(SweepPage, GivesZeroItsOwnPlaceAndJoinsLinesThatCoincide) {
  sweep("fill --shape 64 --tiles 1 --vary sync.cycles=0,1,10,100,1000 --vary seed=1..8");
  const Json page = ask(R"(
    return {line: see.series("cycles_sync")[0], legend: see.texts(".legend")[0],
            settings: see.texts("#settings dt")};)");
  EXPECT_EQ(page["line"], Json::parse("[[0, 0], [1, 1], [10, 10], [100, 100], [1000, 1000]]"));
  EXPECT_THAT(textOf(page["legend"]), HasSubstr("every seed (8 lines coincide)"));
  EXPECT_THAT(page["settings"], AllOf(testing::IsSupersetOf({"shape", "tiles"}),
                                      testing::Not(testing::Contains("seed"))));
}

TEST_F(SweepPage, TellsManyLinesAndNamesApartAndKeepsItsChoiceAfterBack) {
  std::string formats;
  for (int i = 0; i < 32; ++i)
    formats += "e=" + std::to_string(2 + i / 8) + ",m=" + std::to_string(1 + i % 8) + ';';
  sweep("quantise --values 1.3,0.3 --tiles 1 --vary round=rn,ru --vary 'format=" + formats + "'");
  EXPECT_EQ(ask(R"(
    const names = see.series("rms_error")[0].map(([, name]) => name);
    return new Set(names.filter((name) => see.written("rms_error").includes(name))).size;)"),
            32);

  sweep("fill --shape 64 --tiles 1 --vary sync.cycles=1..12 --vary repeat=1..10");
  const std::string lines = R"(
    const colours = see.chartIn("cycles_total").getSortedVisibleDatasetMetas()
      .filter((meta) => meta.data.length).map((meta) => meta.dataset.options.borderColor);
    return [see.all("#across")[0].value, new Set(colours).size, see.series("cycles_total")[0].length];)";
  EXPECT_EQ(ask(lines), Json({"sync.cycles", 10, 12}));
  browser->evaluate("see.choose('across', 'repeat'); see.choose('only-0', '3')");
  browser->open(directory / "other.html");
  browser->goBack();
  EXPECT_EQ(browser->evaluate(lines), Json({"repeat", 1, 10}));
}

TEST_F(SweepPage, KeepsItsNotesAndItsTicksDistinctOnANarrowRange) {
  sweep(
      "quantise --format e5m2 --tiles 1 --set rounding.bits=3 "
      "--vary values=1.1000001,1.1000003,1.1000005");
  const Json page = ask(R"(
    return {note: see.texts(".note").join(), errors: see.series("rms_error")[0]};)");
  EXPECT_THAT(textOf(page["note"]), HasSubstr("rounding.bits changed nothing"));
  EXPECT_EQ(page["errors"], Json::parse("[[1.1000001, 0.1000001], [1.1000003, 0.1000003],"
                                        " [1.1000005, 0.1000005]]"));
}

TEST_F(SweepPage, PlotsAgainstACost) {
  sweep(
      "accumulate --series harmonic --shape 8,300 --format e5m2 --tiles 4 --round sx "
      "--vary random-bits=2,5,9 --vary generator.latency=1,4");
  EXPECT_THAT(
      askAt(kPhone, "see.choose('across', 'cycles_total'); return see.written('mean_error')"),
      testing::IsSupersetOf({"cycles_total", "2", "5", "9"}));
}

}  // namespace
}  // namespace tilesim

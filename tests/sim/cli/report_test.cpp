// Each test opens a page in headless Chromium, and asks it questions in JavaScript.

#include "sim/cli/command_line.hpp"

namespace tilesim {
namespace {

using Json = nlohmann::json;

class ReportPage : public CommandLine {
 protected:
  void SetUp() override {
    if (!isInstalled("chromium")) GTEST_SKIP() << "chromium is not installed";
  }

  /// What the body of a function returns once r.html has loaded. The page must raise no error.
  Json ask(const std::string& body) const {
    std::string page = directory.read("r.html");
    page.insert(page.find("<script"),
                "<script>errors = []; onerror = (e) => errors.push(e)</script>");
    page.insert(page.rfind("</body>"), R"(<script>
      const all = (selector) => [...document.querySelectorAll(selector)];
      const texts = (selector) => all(selector).map((element) => element.textContent);
      const choose = (id, index) => {
        document.getElementById(id).selectedIndex = index;
        document.getElementById(id).dispatchEvent(new Event("change"));
      };
      const answer = (() => {)" + body + R"(})();
      const drawn = all("svg, .figure, .number").map((element) => element.outerHTML).join();
      if (/NaN|undefined|Infinity/.test(drawn)) errors.push("a value is missing");
      document.documentElement.textContent = `@${JSON.stringify({errors, answer})}@`.replace(
          /[<>&]/g, (c) => `\\u00${c.charCodeAt().toString(16)}`);
    </script>)");
    directory.write("asked.html", page);
    const std::string dom =
        shell(std::string("HOME=$PWD chromium ") + (geteuid() == 0 ? "--no-sandbox " : "") +
              "--headless --disable-gpu --no-first-run --disable-background-networking "
              "--disable-component-update --disable-sync --user-data-dir=profile "
              "--dump-dom asked.html")
            .out;
    const std::size_t begin = dom.find('@') + 1;
    const Json reply = Json::parse(dom.substr(begin, dom.rfind('@') - begin));
    EXPECT_EQ(reply["errors"], Json::array());
    return reply["answer"];
  }
};

TEST_F(ReportPage, ShowsTheWholeChipAndTheTileThatIsClicked) {
  const Json summary = summaryOf("run normal --shape 40000 --report r.html");
  EXPECT_LT(directory.read("r.html").size(), 200'000);
  const Json page = ask(R"(
    const lanes = () => all("#lanes .slice").length;
    const busy = lanes();
    all(".tile")[1471].dispatchEvent(new Event("click"));
    const idle = lanes();
    choose("measure", 1);
    return {busy, idle, tile: tile.value, tiles: all(".tile").length, tip: texts(".tile")[0],
            headings: texts("h2"), cycles: texts(".figure b")[0].replace(",", ""),
            assumed: texts(".mark.assumed").length, source: texts(".source td").join(),
            counted: sum(data.histogram.counts), ideal: sum(data.histogram.ideal),
            fetches: all("[src], [href], link").length};)");
  EXPECT_EQ(page["tiles"], 1472);
  EXPECT_EQ(page["busy"], 3 * 6);  // Seeding, drawing and restoring.
  EXPECT_EQ(page["idle"], 0);
  EXPECT_EQ(page["tile"], "1471");
  EXPECT_THAT(page["tip"].get<std::string>(), testing::EndsWith("bytes"));
  EXPECT_EQ(page["cycles"], summary["cycles"]["total"].dump());
  EXPECT_THAT(page["headings"],
              testing::IsSupersetOf({"Steps", "Tiles", "Values of out", "Source", "The machine"}));
  EXPECT_GT(page["assumed"], 5);
  EXPECT_THAT(page["source"].get<std::string>(), testing::HasSubstr("urand64"));
  EXPECT_EQ(page["counted"], 40000);
  EXPECT_NEAR(page["ideal"], 40000, 20);
  EXPECT_EQ(page["fetches"], 0);
}

TEST_F(ReportPage, ShowsOneTileAndTheErrorsAgainstTheirIdeal) {
  outputOf("run uniform --shape 60000 --min 1 --max 2 --out x.npy");
  outputOf("run cast --in x.npy --to float16 --stochastic-rounding --tiles 1 --report r.html");
  const Json page = ask(R"(
    const {counts, ideal} = data.histogram;
    return {tiles: all(".tile").length, bins: all(".bin").length, changed: texts(".changed").length,
            worst: most(counts.map((count, i) => Math.abs(count - ideal[i]) / Math.sqrt(ideal[i])))};)");
  EXPECT_EQ(page["tiles"], 1);
  EXPECT_EQ(page["bins"], 32);
  EXPECT_EQ(page["changed"], 1);
  EXPECT_LT(page["worst"], 5);
}

TEST_F(ReportPage, DrawsHowTheErrorOfASumGrows) {
  const std::string job = "accumulate --series harmonic --shape 8,3000 --format e5m2 --tiles 4 ";
  const Json sums = summaryOf("run " + job + "--round sr --report r.html")["rounding"]["sums"];
  const Json page = ask(R"(
    const [mean] = data.charts[1].lines;
    return {dots: all("#chart-1 circle").length, high: mean.values.at(-1) + mean.margins.at(-1)};)");
  EXPECT_EQ(page["dots"], 2 * 65);
  EXPECT_EQ(page["high"], sums["mean_error_interval"][1]);

  outputOf("sweep " + job +
           "--round sx --vary random-bits=2,5,9 --vary generator.latency=1,4 --report r.html");
  EXPECT_THAT(ask("choose('setting', 2); return texts('.pair section:last-child svg text')"),
              testing::IsSupersetOf({"cycles_total", "2", "5", "9"}));
}

TEST_F(ReportPage, CopesWithNothingAndWithALongRun) {
  outputOf("run uniform --shape 0 --report r.html");
  EXPECT_EQ(ask("return texts('.figure b')[0]"), "0");
  outputOf("run fill --shape 9 --tiles 2 --repeat 4000 --report r.html");
  EXPECT_THAT(ask("return texts('#steps p')[0]").get<std::string>(),
              testing::HasSubstr("show the first"));
}

TEST_F(ReportPage, NamesAndSourceStayText) {
  directory.write("<i>.S", "go: // </script><b>bold <!-- \"data.json\" \xFF\nexitz $mzero\n");
  outputOf("exec '<i>.S' --buffer 'x=float32[4]' --out 'x=<b>.npy' --report r.html");
  const Json page = ask("return {markup: all('i, td b').length, text: page.textContent}");
  EXPECT_EQ(page["markup"], 0);
  for (const char* text : {"</script><b>bold <!--", "<i>.S", "<b>.npy"}) {
    EXPECT_THAT(page["text"].get<std::string>(), testing::HasSubstr(text));
  }
}

TEST_F(ReportPage, ASweepHasACurveForEachFigureThatVaries) {
  tilesim(
      "sweep quantise --values 1.3 --shape 999 --format e5m2 --vary workers=1..4 "
      "--vary 'round=rn,sr,</script><b>' --report r.html");
  const Json page = ask(R"(
    const dots = () => all(".pair section")[0].querySelectorAll("circle").length;
    const first = {dots: dots(), axis: texts("svg text").includes("workers")};
    choose("setting", 1);
    return {first, dots: dots(), headings: texts("h2"), cells: texts("td"), bold: all("b").length};)");
  EXPECT_EQ(page["first"], Json({{"dots", 8}, {"axis", true}}));
  EXPECT_EQ(page["dots"], 8);
  EXPECT_THAT(page["headings"], testing::IsSupersetOf({"cycles_total", "mean_error_ulp"}));
  EXPECT_THAT(page["headings"], testing::Not(testing::Contains("flushed")));
  EXPECT_THAT(page["cells"], testing::Contains("</script><b>"));
  EXPECT_EQ(page["bold"], 0);
}

}  // namespace
}  // namespace tilesim

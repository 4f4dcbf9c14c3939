package dev.keyway.file.json;

import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.rows;
import static dev.keyway.file.TestFiles.table;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;

import dev.keyway.io.Source;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JsonArrayTest {
  @TempDir Path folder;

  private Source read(String json, String... records) throws IOException {
    return open(
        Files.writeString(folder.resolve("a.json"), json.replace('\'', '"')),
        s -> Stream.of(records).forEach(path -> s.set("records", path)));
  }

  @Test
  void recordsAreNumberedByLineOrElseCounted() throws IOException {
    Source spread =
        read("\uFEFF[\n {\n  'a': 1.50,\n  'b': {'c': [1, 'é']}\n },\n {'a': 1.5E+12}\n]");
    assertThat(
        table(spread),
        contains("[a, b]", "2 [1.50, {\"c\":[1,\"é\"]}]", "6 [1500000000000, null]"));
    Source packed = read("[{'a':'x\\ny😀'},{'a':null},7]");
    assertThat(
        table(packed),
        contains(
            "[a]",
            "1 [x\ny😀]",
            "2 [null]",
            "3 \"7\" is not an object; set records to the path of an array of objects"));
    assertThat(packed.splits(new int[0], 1).get(0).place(), endsWith("a.json, record"));
  }

  @Test
  void recordsLeadsThroughObjectsAndArrays() throws IOException {
    String json =
        "{'items': [{'n': 0}], 'data': [{'items': [{'n': 1}, {'n': 2}]}, {'x': 1}, {'items': [{'n': 3}]}]}";
    assertThat(rows(read(json, "$.data.items"), 0), contains("1 [1]", "2 [2]", "3 [3]"));
    assertThat(
        refusal(folder, () -> read(json, "data.item")),
        is("a.json has nothing at \"data.item\"; correct records. It has an array at \"items\""));
  }

  @Test
  void anObjectAroundAnArrayNeedsRecords() throws IOException {
    String json = "{\n'page': 1,\n'data': {'items': [{'n': 1}]}\n}";
    assertThat(
        refusal(folder, () -> read(json)),
        is(
            "a.json holds an array within an object; set records: data.items to read the array, or records: $ to read the object"));
    assertThat(rows(read(json, "$"), 0), contains("1 [1]"));
    assertThat(rows(read("{\n'n': 1\n}\n{\n'n': 2\n}"), 0), contains("1 [1]", "4 [2]"));
  }

  @Test
  void aDocumentThatIsCutShortOrTooDeepIsRefused() {
    assertThat(
        refusal(folder, () -> read("[\n{'a': 1},\n{'a': 2}")),
        is(
            "a.json, line 3, column 9: the JSON is broken or cut short: Unexpected end-of-input: expected close marker for Array"));
    assertThat(
        refusal(folder, () -> read("[{'a':" + "[".repeat(200))),
        containsString("past the limit of 100 levels"));
  }
}

package dev.keyway.file.xml;

import static dev.keyway.file.TestFiles.open;
import static dev.keyway.file.TestFiles.refusal;
import static dev.keyway.file.TestFiles.rows;
import static dev.keyway.file.TestFiles.table;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.keyway.io.Source;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class XmlTest {
  private static final String ORDERS =
      """
      <x:Orders xmlns:x="urn:example">
        <x:Order no="1">
          <Line sku="A"><Qty> 2 </Qty><Note>a <b>big</b> <![CDATA[<box>]]></Note></Line>
          <Line sku="B &amp; é"><Qty/></Line>
          <Customer><Name>Oda</Name></Customer>
        </x:Order>
        <x:Order no="2">
          <Line sku="C"><Qty>5</Qty></Line>
        </x:Order>
      </x:Orders>
      """;

  @TempDir Path folder;

  private Source read(String xml, String records, String... fields) throws IOException {
    return open(
        Files.writeString(folder.resolve("a.xml"), xml),
        s -> {
          s.set("fields", fields);
          if (!records.isEmpty()) {
            s.set("records", records);
          }
        });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/Orders/Order/Line",
        "/x:Orders/x:Order/Line",
        "Line",
        "//Order/Line",
        "/*/*/Line"
      })
  void fieldsComeFromTheRecordAndFromAroundIt(String records) throws IOException {
    assertThat(
        table(
            read(
                ORDERS,
                records,
                "no",
                "../@no",
                "sku",
                "@sku",
                "qty",
                "Qty",
                "note",
                "Note",
                "by",
                "../Customer/Name")),
        contains(
            "[no, sku, qty, note, by]",
            "3 [1, A, 2, a big <box>, Oda]",
            "4 [1, B & é, null, null, Oda]",
            "8 [2, C, 5, null, null]"));
  }

  @Test
  void byDefaultTheRootsChildrenGiveTheirAttributesAndChildren() throws IOException {
    assertThat(
        table(
            read(
                "<r><p id='1'><at/></p><p id='2'><id>x</id><at><city>Oslo</city></at><fee cur='EUR'>5</fee></p></r>",
                "")),
        contains(
            "[id, ./id, at_city, fee_cur, fee]",
            "1 [1, null, null, null, null]",
            "2 [2, x, Oslo, EUR, 5]"));
    assertThat(
        refusal(folder, () -> read("<r><head/><p/></r>", "")),
        is(
            "a.xml, line 1: its root holds both \"head\" and \"p\"; set records to the path of the element that is a row, such as /r/p"));
  }

  @Test
  void aRepeatedElementMustBePicked() throws IOException {
    String xml = "<r><p><tel kind='home'>1</tel><tel kind='work'>2</tel></p></r>";
    assertThat(
        rows(read(xml, "", "tel", "tel"), 0),
        contains(startsWith("1 column \"tel\": \"tel\" has 2 values in one /r/p; set records")));
    assertThat(
        rows(read(xml, "", "a", "tel[2]", "b", "tel[@kind='home']", "c", "tel[3]"), 0, 1, 2),
        contains("1 [2, 1, null]"));
  }

  @Test
  void pathsThatLeadNowhereAreRefusedIfTheyLookLikeMistakes() throws IOException {
    assertThat(
        refusal(folder, () -> read(ORDERS, "/Orders/Order/Lnie")),
        startsWith(
            "no element \"/Orders/Order/Lnie\" in a.xml. Did you mean \"/Orders/Order/Line\"?"));
    assertThat(
        refusal(folder, () -> read(ORDERS, "Line", "sku", "sku")),
        startsWith("no record of a.xml has \"sku\". Did you mean \"@sku\"?"));
    assertThat(
        rows(read(ORDERS, "Line", "price", "Price"), 0),
        contains("3 [null]", "4 [null]", "8 [null]"));
    assertThat(table(read("<Orders/>", "/Orders/Order/Line", "sku", "@sku")), contains("[sku]"));
    assertThat(
        refusal(folder, () -> read(ORDERS, "Line", "a", "Qty/../x")),
        containsString("is not a path"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16", "ISO-8859-15"})
  void followsItsDeclaredEncoding(String charset) throws IOException {
    Path path =
        Files.writeString(
            folder.resolve("a.xml"),
            "<?xml version='1.0' encoding='" + charset + "'?><r><p a='é€'/></r>",
            Charset.forName(charset));
    assertThat(table(open(path)), contains("[a]", "1 [é€]"));
  }

  @Test
  void noEntityIsExpanded() throws IOException {
    Path other = Files.writeString(folder.resolve("other.txt"), "private");
    assertThat(
        refusal(
            folder,
            () ->
                read(
                    "<!DOCTYPE r [<!ENTITY e SYSTEM '" + other.toUri() + "'>]>\n<r><p>&e;</p></r>",
                    "")),
        startsWith("a.xml, line 2: it uses an entity that XML itself does not define"));
    assertThat(
        table(read("<!DOCTYPE r SYSTEM 'absent.dtd'><r><p>1</p></r>", "")),
        contains("[p]", "1 [1]"));
  }

  @Test
  void brokenXmlAndXmlPastTheLimitsAreRefused() {
    assertThat(
        refusal(folder, () -> read("<r>\n<p>1</p>\n<p>2</q>", "")),
        startsWith("a.xml, line 3: the XML is broken or cut short: "));
    assertThat(
        refusal(folder, () -> read("<r>\n<p>1</p>\n", "")),
        startsWith("a.xml, line 3: the XML is broken or cut short: "));
    assertThat(
        refusal(folder, () -> read("", "")), containsString("the XML is broken or cut short"));
    assertThat(
        refusal(folder, () -> read("<r>".repeat(101), "")),
        is("a.xml, line 1: the elements are nested deeper than the limit of 100"));
    assertThat(
        refusal(folder, () -> read("<r><p a='" + "x".repeat(17 << 20), "")),
        endsWith("a text or a tag is longer than the limit of 16 MB"));
    assertThat(
        refusal(folder, () -> read("<r><all>" + "<p/>".repeat(300_000), "")),
        endsWith(
            "\"/r/all\" takes more than the limit of 16 MB; set records to the element that repeats within it"));
    assertThat(
        refusal(folder, () -> read("<r>" + "<p/>".repeat(1_100_000), "p", "n", "../total")),
        containsString("more than the limit of 64 MB of records come before any \"../total\""));
  }
}

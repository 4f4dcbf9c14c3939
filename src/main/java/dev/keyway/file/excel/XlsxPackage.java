package dev.keyway.file.excel;

import dev.keyway.data.KeywayException;
import dev.keyway.io.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.channels.SeekableByteChannel;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipArchiveOutputStream;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.FilenameUtils;
import org.apache.commons.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** The zip archive of an .xlsx workbook: its parts, and the links between them. */
final class XlsxPackage implements Closeable {
  /** The most megabytes, unpacked, of a sheet or of the shared strings. */
  static final long LARGEST_DATA = 4096;

  /** The same for every other part. */
  static final long LARGEST_OTHER = 64;

  /** A link to a part. Its kind is the last word of its type, such as {@code worksheet}. */
  record Link(String id, String kind, String part) {}

  private final ZipFile zip;
  private final Map<String, ZipArchiveEntry> entries = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final List<Closeable> opened = new ArrayList<>();

  XlsxPackage(String path) throws IOException {
    SeekableByteChannel channel = Storage.seekable(path);
    try {
      zip = ZipFile.builder().setSeekableByteChannel(channel).setIgnoreLocalFileHeader(true).get();
    } catch (IOException e) {
      channel.close();
      throw new IOException("the workbook is cut short or damaged", e);
    }
    opened.add(zip);
    Collections.list(zip.getEntries())
        .forEach(entry -> entries.put(entry.getName().replace('\\', '/'), entry));
  }

  /** Opens a part, which is closed with the package. */
  XmlPart open(String part, long mostMegabytes) throws IOException {
    XmlPart xml = new XmlPart(zip, entry(part), mostMegabytes);
    opened.add(0, xml);
    return xml;
  }

  /** A part's bytes, once it has been read through and found to be sound. */
  InputStream checked(String part, long mostMegabytes) throws IOException {
    try (XmlPart xml = new XmlPart(zip, entry(part), mostMegabytes)) {
      xml.nextChild(0);
      xml.nextChild(0);
      xml.finish();
    }
    return zip.getInputStream(entry(part));
  }

  boolean has(String part) {
    return entries.containsKey(part);
  }

  /** Copies the other parts without unpacking them. */
  void copyAllBut(List<String> parts, ZipArchiveOutputStream out) throws IOException {
    List<ZipArchiveEntry> left = parts.stream().map(entries::get).toList();
    zip.copyRawEntries(out, entry -> !left.contains(entry));
  }

  /** The part that lists the sheets. */
  String workbook() throws IOException {
    String workbook = find(links(""), "officeDocument");
    if (workbook == null || !workbook.endsWith(".xml")) {
      throw new IOException("it is not an .xlsx workbook; save it from Excel as .xlsx");
    }
    return workbook;
  }

  long unpackedSize(String part) throws IOException {
    return entry(part).getSize();
  }

  private ZipArchiveEntry entry(String part) throws IOException {
    ZipArchiveEntry entry = entries.get(part);
    if (entry == null) {
      throw new IOException(
          "it is not an .xlsx workbook, for it has no part "
              + KeywayException.printable(part)
              + "; save it from Excel as .xlsx");
    }
    return entry;
  }

  /** The links from a part that may have none. */
  List<Link> optionalLinks(String part) throws IOException {
    return has(linksOf(part)) ? links(part) : List.of();
  }

  static String linksOf(String part) {
    int name = part.lastIndexOf('/') + 1;
    return part.substring(0, name) + "_rels/" + part.substring(name) + ".rels";
  }

  /** The links from a part; the empty name stands for the package itself. */
  List<Link> links(String part) throws IOException {
    String folder = part.substring(0, part.lastIndexOf('/') + 1);
    XmlPart xml = open(linksOf(part), LARGEST_OTHER);
    List<Link> links = new ArrayList<>();
    xml.nextChild(0);
    while (xml.nextChild(1)) {
      String type = xml.attribute("Type");
      String target = xml.attribute("Target");
      String name =
          FilenameUtils.normalize(
              target.startsWith("/") ? target.substring(1) : folder + target, true);
      links.add(
          new Link(
              xml.attribute("Id"),
              type.substring(type.lastIndexOf('/') + 1),
              Objects.toString(name, target)));
    }
    return links;
  }

  /** The part that the first link of a kind leads to, or null. */
  static @Nullable String find(List<Link> links, String kind) {
    return links.stream()
        .filter(link -> link.kind.equals(kind))
        .map(Link::part)
        .findFirst()
        .orElse(null);
  }

  @Override
  public void close() throws IOException {
    IOUtils.close(opened.toArray(Closeable[]::new));
  }
}

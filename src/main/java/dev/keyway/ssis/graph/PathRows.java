package dev.keyway.ssis.graph;

import static dev.keyway.data.KeywayException.quote;

import dev.keyway.ssis.model.DataType;
import dev.keyway.ssis.model.FlowColumn;
import dev.keyway.ssis.model.NameAllocator;
import dev.keyway.ssis.model.Unsupported;
import dev.keyway.ssis.model.Xml;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * The rows on a path: the step output that gives them, and which of its columns holds each SSIS
 * column. SSIS knows a column by a lineage id, so two may share a name there, and two may share a
 * column here.
 */
public final class PathRows {
  private final String output;
  private final Map<String, FlowColumn> byLineage = new LinkedHashMap<>();
  private final Map<String, FlowColumn> byName = new LinkedHashMap<>();
  private final List<String> commands = new ArrayList<>();

  public PathRows(String output) {
    this.output = output;
  }

  /** The step, or its output, as {@code input} names it. */
  public String output() {
    return output;
  }

  /** A copy, to be changed, that comes out of another output. */
  public PathRows at(String other) {
    PathRows copy = new PathRows(other);
    copy.byLineage.putAll(byLineage);
    copy.byName.putAll(byName);
    copy.commands.addAll(commands);
    return copy;
  }

  public PathRows copy() {
    return at(output);
  }

  public FlowColumn column(String lineage) {
    FlowColumn column = byLineage.get(lineage);
    if (column == null) {
      throw new Unsupported(
          "no component before it gives the column "
              + quote(lineage.replaceFirst("(?s).*\\[(.*)\\]$", "$1")));
    }
    return column;
  }

  public FlowColumn column(Xml inputColumn) {
    return column(Component.lineage(inputColumn));
  }

  /** The SSIS columns, by lineage id. */
  public Map<String, FlowColumn> tracked() {
    return byLineage;
  }

  /** All the output's columns, whether or not SSIS had them at this point. */
  public Collection<FlowColumn> columns() {
    return byName.values();
  }

  public boolean has(String name) {
    return byName.containsKey(key(name));
  }

  /** The SQL of the OLE DB Commands that these rows have passed. */
  public List<String> commands() {
    return commands;
  }

  public void add(FlowColumn column) {
    byName.put(key(column.name()), column);
  }

  public void track(String lineage, FlowColumn column) {
    byLineage.put(lineage, column);
    byName.putIfAbsent(key(column.name()), column);
  }

  /**
   * Adds or replaces an SSIS column. It gets the wanted name unless that would overwrite another
   * column that is still needed.
   */
  public FlowColumn define(String lineage, String wanted, DataType type, Set<String> needed) {
    byLineage.remove(lineage);
    String name =
        NameAllocator.firstFree(
            wanted,
            candidate ->
                byLineage.entrySet().stream()
                    .anyMatch(
                        other ->
                            needed.contains(other.getKey())
                                && other.getValue().name().equalsIgnoreCase(candidate)));
    byLineage.values().removeIf(other -> other.name().equalsIgnoreCase(name));
    FlowColumn column = new FlowColumn(name, type);
    add(column);
    byLineage.put(lineage, column);
    return column;
  }

  /** Adds a column that SSIS does not have, under a name that no other has. */
  public FlowColumn addOwn(String wanted, DataType type) {
    FlowColumn column = new FlowColumn(NameAllocator.firstFree(wanted, this::has), type);
    add(column);
    return column;
  }

  /** Adds an SSIS output column under a name that no other has, so that none is overwritten. */
  public FlowColumn addOwn(Xml outputColumn) {
    FlowColumn column = addOwn(outputColumn.get("name"), DataType.ofColumn(outputColumn));
    track(Component.lineage(outputColumn), column);
    return column;
  }

  /** Forgets the SSIS columns, as a component that makes new rows does. */
  public PathRows untracked() {
    PathRows copy = copy();
    copy.byLineage.clear();
    return copy;
  }

  /** These rows with no column yet. */
  public PathRows emptied() {
    PathRows copy = untracked();
    copy.byName.clear();
    return copy;
  }

  private static String key(String name) {
    return name.toLowerCase(Locale.ROOT);
  }
}

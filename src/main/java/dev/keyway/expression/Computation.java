package dev.keyway.expression;

import dev.keyway.expression.syntax.Syntax;
import java.io.Serializable;

/** A computed column as it was written. */
public record Computation(String name, String sql, Syntax syntax) implements Serializable {}

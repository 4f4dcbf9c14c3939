/** Parses an expression into a tree that has no types yet. */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.expression.syntax;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

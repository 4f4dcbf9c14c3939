/**
 * Turns SSIS packages into pipeline files. {@link dev.keyway.ssis.Importer} is the entry point.
 *
 * <p>{@code ControlFlow} puts a package's tasks in order, {@code DataFlow} turns each data flow's
 * components into steps, and {@code PackageFiles} lays the result out as files. Whatever cannot
 * keep its meaning throws {@code Unsupported}, which becomes a mark in the file.
 */
@API(status = API.Status.INTERNAL)
@NullMarked
package dev.keyway.ssis;

import org.apiguardian.api.API;
import org.jspecify.annotations.NullMarked;

/** The elements, types and names that every part of the importer uses. */
@NullMarked
package dev.keyway.ssis.model;

import org.jspecify.annotations.NullMarked;

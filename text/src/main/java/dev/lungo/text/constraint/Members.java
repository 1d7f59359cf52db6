package dev.lungo.text.constraint;

import java.util.Map;
import java.util.Set;

/**
 * An object's schema in pieces, for a notation that frames each member itself. All terms are of JSON.
 *
 * @param declared the value of each listed property, in order
 * @param otherName the name of any further member; {@link Term#NOTHING} if there may be none
 */
public record Members(Map<String, Term> declared, Set<String> required, Term otherName, Term otherValue) {}

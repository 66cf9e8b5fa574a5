// SYNTAX TEST "source.rotom-assembly"
  Town_Keeper:
//^^^^^^^^^^^ entity.name.type.label.rotom
  SetVar VAR_RESULT, 12 ; Why.
//^^^^^^ entity.name.function.rotom
//       ^^^^^^^^^^ variable.other.constant.rotom
//                   ^^ constant.numeric.rotom
//                      ^^^^^^ comment.line.rotom
  .balign 4, 0
//^^^^^^^ keyword.control.directive.rotom

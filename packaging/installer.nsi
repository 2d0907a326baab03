; Installs EvenSheet for the current user. windows.py supplies the values and the macros file.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include x64.nsh
!include "${MACROS}"

!define CLASSES "Software\Classes"
!define FILE_CLASS "EvenSheet.Table"
!define PROJECT_CLASS "EvenSheet.Project"
!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\EvenSheet"

Name "EvenSheet"
BrandingText "EvenSheet ${VERSION}"
OutFile "${INSTALLER}"
InstallDir "$LOCALAPPDATA\Programs\EvenSheet"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" InstallLocation

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${BANNER}"
!define MUI_WELCOMEPAGE_TEXT "This installs EvenSheet ${VERSION} for you alone, in place of any other version. \
  It needs no administrator and no network.$\r$\n$\r$\nClick Install to start."
!define MUI_FINISHPAGE_RUN "$INSTDIR\EvenSheet.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Windows lets nobody write to a program that is running.
!macro WaitUntilClosed PROGRAM
  ${DoWhile} ${FileExists} "${PROGRAM}"
    ClearErrors
    FileOpen $0 "${PROGRAM}" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "EvenSheet is open. Close it, then click Retry." /SD IDCANCEL IDCANCEL`
      SetErrorLevel 2
      Quit
    ${EndIf}
  ${Loop}
!macroend

!macro WaitForBothPrograms FOLDER
  !insertmacro WaitUntilClosed "${FOLDER}\EvenSheet.exe"
  !insertmacro WaitUntilClosed "${FOLDER}\evensheet-cli.exe"
!macroend

!macro OfferOpenWith SUFFIX
  WriteRegStr HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" "${FILE_CLASS}" ""
!macroend

!macro WithdrawOpenWith SUFFIX
  DeleteRegValue HKCU "${CLASSES}\${SUFFIX}\OpenWithProgids" "${FILE_CLASS}"
!macroend

!macro AnnounceFileTypes
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

; Windows 10 version 1809, the oldest that Qt runs on.
!define OLDEST_BUILD 17763

Function .onInit
  ${IfNot} ${RunningX64}
  ${OrIfNot} ${AtLeastBuild} ${OLDEST_BUILD}
    MessageBox MB_OK|MB_ICONSTOP "EvenSheet needs 64-bit Windows 10 (version 1809 or later) or Windows 11." /SD IDOK
    Abort
  ${EndIf}
FunctionEnd

Section Install
  ; Only the installed version's uninstaller knows its files. With _?= it runs in place, so it can be waited for.
  ReadRegStr $1 HKCU "${UNINSTALL_KEY}" InstallLocation
  ${If} $1 != ""
  ${AndIf} ${FileExists} "$1\Uninstall.exe"
    !insertmacro WaitForBothPrograms $1
    DetailPrint "Removing the installed version"
    ExecWait '"$1\Uninstall.exe" /S _?=$1'
    Delete "$1\Uninstall.exe"
    RMDir $1
  ${EndIf}

  SetOutPath $INSTDIR
  File /r "${APP_FILES}"
  WriteUninstaller "$INSTDIR\Uninstall.exe"
  CreateShortcut "$SMPROGRAMS\EvenSheet.lnk" "$INSTDIR\EvenSheet.exe"

  WriteRegStr HKCU "${CLASSES}\${FILE_CLASS}" "" "Spreadsheet"
  WriteRegStr HKCU "${CLASSES}\${FILE_CLASS}\DefaultIcon" "" "$INSTDIR\EvenSheet.exe,0"
  WriteRegStr HKCU "${CLASSES}\${FILE_CLASS}\shell\open" FriendlyAppName "EvenSheet"
  WriteRegStr HKCU "${CLASSES}\${FILE_CLASS}\shell\open\command" "" '"$INSTDIR\EvenSheet.exe" "%1"'
  !insertmacro EachFileType OfferOpenWith
  WriteRegStr HKCU "${CLASSES}\.evensheet" "" "${PROJECT_CLASS}"
  WriteRegStr HKCU "${CLASSES}\${PROJECT_CLASS}" "" "EvenSheet project"
  WriteRegStr HKCU "${CLASSES}\${PROJECT_CLASS}\DefaultIcon" "" "$INSTDIR\EvenSheet.exe,0"
  WriteRegStr HKCU "${CLASSES}\${PROJECT_CLASS}\shell\open\command" "" '"$INSTDIR\EvenSheet.exe" "%1"'
  !insertmacro AnnounceFileTypes

  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayName "EvenSheet"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" DisplayIcon "$INSTDIR\EvenSheet.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" Publisher "EvenSheet"
  WriteRegStr HKCU "${UNINSTALL_KEY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${UNINSTALL_KEY}" UninstallString '"$INSTDIR\Uninstall.exe"'
  WriteRegStr HKCU "${UNINSTALL_KEY}" QuietUninstallString '"$INSTDIR\Uninstall.exe" /S'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoModify 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" NoRepair 1
SectionEnd

Section Uninstall
  !insertmacro WaitForBothPrograms $INSTDIR
  !insertmacro RemoveFiles
  Delete "$INSTDIR\Uninstall.exe"
  RMDir $INSTDIR
  Delete "$SMPROGRAMS\EvenSheet.lnk"

  !insertmacro EachFileType WithdrawOpenWith
  DeleteRegKey HKCU "${CLASSES}\${FILE_CLASS}"
  DeleteRegKey HKCU "${CLASSES}\.evensheet"
  DeleteRegKey HKCU "${CLASSES}\${PROJECT_CLASS}"
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
  !insertmacro AnnounceFileTypes
SectionEnd

/*
 * Plays a FoxPro program beside Millrace, with Windows' own share modes and locks. A table's second field is its text.
 *
 *   legacy edit TABLE RECORD TEXT         writes the text under the record's lock
 *   legacy lock TABLE RECORD TEXT         the same, but pauses with the lock held and the text half written
 *   legacy exclusive TABLE RECORD TEXT    has the table to itself, and pauses with the text half written
 *   legacy screen FILE COMMAND-LINE       runs a command in a new console, and saves what that shows as UTF-8
 *
 * To pause, it makes the file C:\paused, and waits until that is deleted.
 */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

#define HEADER_LOCK 0x7FFFFFFEu
#define ATTEMPTS 6000

static void require(int succeeded, const char *doing) {
    if (!succeeded) {
        fprintf(stderr, "could not %s: error %lu\n", doing, GetLastError());
        exit(1);
    }
}

static void transfer(HANDLE file, DWORD position, void *bytes, DWORD length, int writing) {
    OVERLAPPED at = {.Offset = position};
    DWORD done;
    require(writing ? WriteFile(file, bytes, length, &done, &at) : ReadFile(file, bytes, length, &done, &at), "read or write");
}

static void pause_until_told(void) {
    CloseHandle(CreateFileW(L"C:\\paused", GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL));
    while (GetFileAttributesW(L"C:\\paused") != INVALID_FILE_ATTRIBUTES) {
        Sleep(100);
    }
}

static HANDLE use(const wchar_t *table, DWORD share) {
    HANDLE file = INVALID_HANDLE_VALUE;
    for (int attempt = 0; attempt < ATTEMPTS && file == INVALID_HANDLE_VALUE; attempt++) {
        Sleep(attempt ? 10 : 0);
        file = CreateFileW(table, GENERIC_READ | GENERIC_WRITE, share, NULL, OPEN_EXISTING, 0, NULL);
    }
    require(file != INVALID_HANDLE_VALUE, "open the table");
    return file;
}

static void lock(HANDLE file, DWORD byte) {
    for (int attempt = 0; !LockFile(file, byte, 0, 1, 0); attempt++) {
        require(attempt < ATTEMPTS, "lock");
        Sleep(10);
    }
}

static void edit(const wchar_t *table, DWORD record, const wchar_t *text, int exclusive, int pausing) {
    HANDLE file = use(table, exclusive ? 0 : FILE_SHARE_READ | FILE_SHARE_WRITE);
    unsigned char header[96];
    /* As USE does, check the count against the size under the header's lock. */
    lock(file, HEADER_LOCK);
    transfer(file, 0, header, sizeof header, FALSE);
    DWORD count = *(DWORD *) (header + 4), start = *(WORD *) (header + 8), length = *(WORD *) (header + 10);
    require((GetFileSize(file, NULL) - start) / length == count, "trust the table, whose count and size disagree");
    UnlockFile(file, HEADER_LOCK, 0, 1, 0);

    DWORD field = start + (record - 1) * length + 1 + header[32 + 16], width = header[64 + 16];
    char cell[256];
    if (!exclusive) {
        lock(file, HEADER_LOCK - record);
    }
    if (pausing) {
        transfer(file, field, "TORN", 4, TRUE);
        pause_until_told();
    }
    memset(cell, ' ', width);
    WideCharToMultiByte(1251, 0, text, wcslen(text), cell, width, NULL, NULL);
    transfer(file, field, cell, width, TRUE);
    CloseHandle(file);
}

static void save_screen(const wchar_t *path, wchar_t *command) {
    static wchar_t shown[8000];
    static char text[3 * 8000];
    STARTUPINFOW start = {.cb = sizeof start};
    PROCESS_INFORMATION process;
    COORD corner = {0, 0};
    DWORD length;
    FreeConsole();
    SetStdHandle(STD_INPUT_HANDLE, NULL);
    SetStdHandle(STD_OUTPUT_HANDLE, NULL);
    SetStdHandle(STD_ERROR_HANDLE, NULL);
    require(AllocConsole(), "make a console");
    require(CreateProcessW(NULL, command, NULL, NULL, TRUE, 0, NULL, NULL, &start, &process), "start the command");
    WaitForSingleObject(process.hProcess, INFINITE);
    require(ReadConsoleOutputCharacterW(GetStdHandle(STD_OUTPUT_HANDLE), shown, 8000, corner, &length), "read the console");
    HANDLE file = CreateFileW(path, GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL);
    transfer(file, 0, text, WideCharToMultiByte(CP_UTF8, 0, shown, length, text, sizeof text, NULL, NULL), TRUE);
    CloseHandle(file);
}

int wmain(int count, wchar_t **words) {
    if (count == 4 && !wcscmp(words[1], L"screen")) {
        save_screen(words[2], words[3]);
    } else {
        require(count == 5, "understand the arguments");
        edit(words[2], _wtoi(words[3]), words[4], !wcscmp(words[1], L"exclusive"), wcscmp(words[1], L"edit") != 0);
    }
    return 0;
}

using System.Collections.Generic;
using static Troupe.Native;

namespace Troupe;

/// <summary>Copies the library's rows into the <see cref="Character"/> of each entity.</summary>
internal sealed unsafe class Scene(Words words)
{
    private readonly Rows<Character> characters = new();
    private troupe_character[] rows = new troupe_character[64];

    public Rows<Character> Read(uint client)
    {
        int count;
        while ((count = Fill(client)) > rows.Length) rows = new troupe_character[count * 2];

        List<Character> known = characters.Items;
        fixed (troupe_character* first = rows)
        {
            // Both are in the order of their entities.
            for (int index = 0; index < count; index++)
            {
                troupe_character* row = first + index;
                while (index < known.Count && known[index].Entity < row->entity) known.RemoveAt(index);
                if (index == known.Count || known[index].Entity != row->entity) known.Insert(index, new Character());
                known[index].Refresh(row, words);
            }
        }
        known.RemoveRange(count, known.Count - count);
        return characters;
    }

    private int Fill(uint client)
    {
        fixed (troupe_character* first = rows)
        {
            return Check(troupe_client_characters(client, first, (nuint)rows.Length, (nuint)sizeof(troupe_character)));
        }
    }
}
